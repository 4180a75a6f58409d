"""The build of the package's C library: when it runs, how it fails, and its AArch64 result."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest

from signing.command import key_of
from support import aarch64, tools
from support.paths import ROOT

BUILDER = Path("c_wrapper/python/native_build/library.py")
NATIVE = Path("c_wrapper/python/lanesmith_sphincs/_native")

UNDER_EMULATION = """
import sys
sys.path.insert(0, ".")
from lanesmith_sphincs import _streams
from lanesmith_sphincs._cli.main import main
from lanesmith_sphincs._native import ffi, lib

name = ffi.new("char **")
lib.lanesmith_backend(name)
print(ffi.string(name[0]).decode())
_streams.WHOLE_BYTES = 5  # So the file a is signed whole, and b as a stream.
for line in ("sign --deterministic --context c", "verify --context c"):
    try:
        main([*line.split(), "--key", "key.pem", "a", "b"])
    except SystemExit as ending:
        assert ending.code == 0
"""


@pytest.fixture
def checkout(tmp_path):
    """A copy, with the library that `make setup` built."""
    for name in ("c_wrapper", "kernels"):
        shutil.copytree(ROOT / name, tmp_path / name)
    return tmp_path


def build_without_a_compiler(checkout, status):
    environment = os.environ | {"CC": "no-such-compiler"}
    return tools.run(sys.executable, checkout / BUILDER, env=environment, status=status)


@pytest.mark.parametrize(
    "source",
    [
        "c_wrapper/src/api/sign.c",
        "c_wrapper/src/util/wipe.h",
        "c_wrapper/src/backend/portable/portable_keccak.c",
        "c_wrapper/include/lanesmith.h",
        "c_wrapper/lib.mk",
        "c_wrapper/python/native_build/glue.c",
        "c_wrapper/src/backend/x86_64/x86_64_cpu.c",
        "kernels/cortex-a72/sphincs_f16.S",
    ],
)
def test_a_changed_source_is_noticed(checkout, source):
    build_without_a_compiler(checkout, status=0)
    with (checkout / source).open("a") as file:
        file.write("\n")
    assert "no-such-compiler is missing" in build_without_a_compiler(checkout, status=1).stderr


def test_a_missing_library_is_noticed_and_explained(checkout):
    (checkout / NATIVE / "liblanesmith.so").unlink()
    build_without_a_compiler(checkout, status=1)
    folder = checkout / "c_wrapper/python"
    process = tools.run(sys.executable, "-c", "import lanesmith_sphincs", cwd=folder, status=1)
    assert "make setup" in process.stderr


def test_on_aarch64_the_command_runs_the_generated_kernels(folder):
    for name in ("lanesmith_sphincs", "asn1crypto", "click", "webencodings"):
        shutil.copytree(Path(importlib.util.find_spec(name).origin).parent, name)
    native = folder / "lanesmith_sphincs/_native"
    (native / "liblanesmith.so").unlink()
    # The kernels do the work, and tests/c_wrapper runs the optimised C.
    compiler = {"CC": tools.AARCH64_GCC, "CFLAGS": "-O0"}
    tools.run(sys.executable, ROOT / BUILDER, native, env=os.environ | compiler)
    neon = os.environ | {"LANESMITH_BACKEND": "neon"}
    assert aarch64.run("python", "-c", UNDER_EMULATION, env=neon).stdout == "neon\na: OK\nb: OK\n"
    for name in ("a", "b"):
        expected = key_of().sign(Path(name).read_bytes(), b"c", deterministic=True)
        assert Path(f"{name}.sig").read_bytes() == expected
