"""What the checkout offers its users, in the shape of interface.toml: a function for each table."""

import importlib
import inspect
import json
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pytest

import lanesmith_sphincs
from lanesmith.api import LanesmithError
from lanesmith.cli.main import main
from lanesmith.testing import call
from lanesmith_sphincs._cli.main import main as sphincs_main
from support import tools
from support.command import lanesmith
from support.paths import KERNELS, ROOT

SAMPLES = Path(__file__).with_name("samples")
C_LIBRARY = Path(lanesmith_sphincs.__file__).with_name("_native") / "liblanesmith.so"
SMALL_KERNEL = "sha256x4_interleave32"
_SMALL_FILE = SAMPLES / f"{SMALL_KERNEL}.S"
# In bench's JSON, these hold one object of the same shape for each program that ran.
_BY_PROGRAM = ("costs", "measured", "sha256_of_4x64_bytes")


def python_names():
    found = {}
    for name in ("lanesmith.api", "lanesmith.testing", "lanesmith_sphincs"):
        module = importlib.import_module(name)
        found[name] = module.__all__
        for member in module.__all__:
            if inspect.isclass(value := getattr(module, member)):
                found[f"{name}.{member}"] = [*dir(value), *inspect.get_annotations(value)]
    return found


def commands():
    """Each flag, and each value that it offers as `--flag=value`."""
    found = defaultdict(list)
    for program, group in {"lanesmith": main, "lanesmith-sphincs": sphincs_main}.items():
        found[program] = [*group.commands]
        for name, command in {"": group, **group.commands}.items():
            context = click.Context(command, **group.context_settings)
            words = found[f"{program} {name}".strip()]
            # click keeps the help option that it first made, perhaps outside the group.
            words += command.get_help_option_names(context)
            for option in command.params:
                if isinstance(option, click.Option):
                    words += [*option.opts, *option.secondary_opts]
                    words += [f"{option.opts[0]}={c}" for c in getattr(option.type, "choices", ())]
    return found


def names():
    """As each refusal of an unknown name lists them."""

    def listed(refusal):
        return re.split(r"choose from: |use one of |, ", str(refusal).strip())[1:]

    def offered(*arguments):
        return listed(lanesmith(*arguments, "unknown", status=2).stderr)

    with pytest.raises(LanesmithError) as option:
        call(SMALL_KERNEL, unknown=0)
    key = lanesmith_sphincs.PublicKey.from_pem((SAMPLES / "key.pub.pem").read_bytes())
    with pytest.raises(ValueError, match="pre-hash") as prehash:
        key.verify(b"", b"", prehash="unknown")
    return {
        "kernels": offered("generate"),
        "cores": offered("generate", SMALL_KERNEL, "--core"),
        "schedules": offered("generate", SMALL_KERNEL, "--schedule"),
        "selections": offered("generate", SMALL_KERNEL, "--select"),
        "rotate forms": offered("generate", SMALL_KERNEL, "--rotate"),
        "extensions": offered("generate", SMALL_KERNEL, "--extension"),
        "checks that can be skipped": offered("check", _SMALL_FILE, "--skip"),
        "back ends": offered("bench", "--backend"),
        "options of lanesmith.testing.call": listed(option.value),
        "parameter sets": [each.name for each in lanesmith_sphincs.parameter_sets()],
        "pre-hashes": listed(prehash.value),
    }


def analyze_json():
    files = (KERNELS / "cortex-a72/haetae_ntt.S", SAMPLES / "scramble.S")
    return _keys(*(lanesmith("analyze", "--json", file) for file in files))


def compare_json():
    return _keys(lanesmith("compare", "--json", SMALL_KERNEL, "--steps", "1"))


def check_json():
    """Of a wrong file, since only a failure has a location and a witness."""
    with TemporaryDirectory() as folder:
        wrong = Path(folder, "wrong.S")
        wrong.write_text(_SMALL_FILE.read_text().replace("trn2 ", "trn1 ", 1))
        return _keys(lanesmith("check", "--json", "--skip", "assemblers", wrong, status=1))


def bench_json():
    # tests/bench traces the same runs, and the two share them through the cache.
    options = ("--params", "sphincs-sha2-128f-simple", "--quick", "--native", "--threads", "2")
    return _keys(tools.run(tools.LANESMITH, "bench", "--json", *options, cwd=ROOT))


def bench_program_json():
    with TemporaryDirectory() as folder:
        source, program = Path(folder, "exit.S"), Path(folder, "exit")
        source.write_text(".globl _start\n_start: mov x0, #0\nmov x8, #93\nsvc #0\n")
        tools.run(tools.AARCH64_GCC, "-static", "-nostdlib", source, "-o", program)
        return _keys(tools.run(tools.LANESMITH, "bench", "--json", "--quick", "--program", program))


def _keys(*processes):
    """The keys of each object in their output, by the object's path as jq writes it."""
    found = defaultdict(dict)

    def visit(path, value):
        if isinstance(value, list):
            for each in value:
                visit(f"{path}[]", each)
        elif isinstance(value, dict):
            found[path or "."] |= dict.fromkeys(value)
            for key, each in value.items():
                visit(f"{path}[]" if path.endswith(_BY_PROGRAM) else f"{path}.{key}", each)

    for process in processes:
        visit("", json.loads(process.stdout))
    return found


def make_targets():
    """A name under .PHONY is not enough: it needs a recipe or a prerequisite."""

    def targets(makefile):
        options = ("--print-data-base", "--question", "--no-builtin-rules", "--file", makefile)
        rules = tools.run("make", *options, makefile, cwd=ROOT, status=None).stdout
        pattern = r"^([\w-]+):(?: [^=\n]+$|\n(?:#.*\n)*\t)"
        return re.findall(pattern, rules, re.MULTILINE)

    return {makefile: targets(makefile) for makefile in ("Makefile", "c_wrapper/lib.mk")}


def c_declarations():
    """Each header's macros, constants, types and functions, without comments or line breaks."""
    found = {}
    for path in (
        *sorted(ROOT.glob("c_wrapper/include/*.h")),
        ROOT / "c_wrapper/nist/crypto_sign.h",
    ):
        text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", path.read_text(encoding="utf-8"))
        macros = re.findall(r"(?m)^#define .*", text)
        text = " ".join(re.sub(r'(?m)^(#.*|extern "C" \{|\})$', "", text).split())
        constants = re.findall(r"\w+ = \d+", text)
        others = re.findall(r"\w(?:[^;{]|\{.*?\})*;", re.sub(r"enum \{.*?\};", "", text))
        found[path.name] = [*map(str.strip, macros), *constants, *others]
    return found


def symbols():
    exported = tools.run("nm", "--dynamic", "--defined-only", "--just-symbols", C_LIBRARY)
    return {"liblanesmith": exported.stdout.split()} | {
        str(path.relative_to(ROOT)): re.findall(
            r"#define LANESMITH_SYMBOL (\w+)", path.read_text(encoding="utf-8")
        )
        for path in sorted(KERNELS.glob("*/*.S"))
    }
