"""The back end that each x86-64 machine gets, and that none runs an instruction which it lacks."""

import re
import signal
import struct
from pathlib import Path

import pytest
import tomli

from c_wrapper.backends import X86_64_NEEDS, committed_for
from c_wrapper.sampling import sample
from support import tools
from support.library import Code
from support.paths import ROOT
from support.x86_64 import process

MACHINES = tomli.loads(Path(__file__).with_name("processors.toml").read_text())
ZEN_4 = MACHINES["zen4"]
KERNELS = committed_for("x86_64")
# From Intel's manual: bits of ebx in leaf 7, and of ecx and edx in leaf 1.
LEAF_7 = {"bmi1": 3, "avx2": 5, "bmi2": 8, "avx512f": 16, "avx512dq": 17, "sha": 29}
LEAF_7 |= {"avx512bw": 30, "avx512vl": 31}
XSAVE, OSXSAVE, AVX = 1 << 26, 1 << 27, 1 << 28
SSE_4_2_AND_OLDER = (0x00980201, 0x078BFBFF)
REFUSED = (Code.BACKEND_UNAVAILABLE, "-")


def disguise(machine):
    features, (ecx, edx) = machine["features"].split(), SSE_4_2_AND_OLDER
    ecx |= (XSAVE | AVX) * ("avx" in features) | (XSAVE | OSXSAVE) * bool(machine["xcr0"])
    first, second, third = struct.unpack("<3I", machine["vendor"].encode())
    leaves = {
        0: (machine.get("last leaf", 7), first, third, second),
        1: (machine["signature"], 0, ecx, edx),
        7: (0, sum(1 << bit for name, bit in LEAF_7.items() if name in features), 0, 0),
    }
    return process.Disguise(leaves, machine["xcr0"])


def without(feature, machine=ZEN_4):
    return machine | {"features": " ".join({*machine["features"].split()} - {feature})}


def answer(finished):
    code, name = finished.stdout.split()
    return int(code), name


@pytest.fixture(scope="module")
def program(builds):
    return builds["host"].link("on_processor")


def run_on(machine, program, *arguments, backend="", **options):
    options |= {"env": {"LANESMITH_BACKEND": backend}, "cwd": ROOT, "disguise": disguise(machine)}
    return process.run(program, *arguments, **options)


@pytest.mark.parametrize("name", MACHINES)
def test_a_machine_gets_its_back_end_and_is_refused_what_it_lacks(program, name):
    machine = MACHINES[name]
    best = machine["backend"]
    assert answer(run_on(machine, program, "name")) == (Code.OK, best)
    for backend, needs in X86_64_NEEDS.items():
        can = best != "portable" and {*needs} <= {*X86_64_NEEDS[best]}
        found = answer(run_on(machine, program, "name", backend=backend))
        assert found == ((Code.OK, backend) if can else REFUSED)


@pytest.mark.parametrize(
    ("machine", "backend"),
    [
        pytest.param(ZEN_4 | {"xcr0": 0}, "portable", id="no OSXSAVE"),
        pytest.param(ZEN_4 | {"xcr0": 0x03}, "portable", id="no ymm state"),
        pytest.param(ZEN_4 | {"xcr0": 0x07}, "sha-ni", id="no zmm state"),
        pytest.param(ZEN_4 | {"xcr0": 0x67}, "sha-ni", id="no state for zmm16-31"),
        pytest.param(ZEN_4 | {"xcr0": 0xC7}, "sha-ni", id="no mask state"),
        pytest.param(ZEN_4 | {"last leaf": 6}, "portable", id="no leaf 7"),
        pytest.param(ZEN_4 | {"vendor": "CentaurHauls"}, "avx512-sha-ni", id="another maker"),
        *(
            pytest.param(without(f), "portable", id=f"no {f}")
            for f in ("avx", "avx2", "bmi1", "bmi2")
        ),
        *(pytest.param(without(f), "sha-ni", id=f"no {f}") for f in LEAF_7 if "512" in f),
    ],
)
def test_every_feature_and_the_systems_support_for_it_counts(program, machine, backend):
    assert answer(run_on(machine, program, "name")) == (Code.OK, backend)


@pytest.mark.parametrize(
    ("model", "backend"),
    [
        ("Opteron_G1", "portable"),
        ("Haswell", "avx2"),
        *sample([], [("SandyBridge", "portable"), ("Haswell,-xsave", "portable")]),
    ],
)
def test_every_call_runs_on_an_old_processor(program, model, backend):
    """qemu traps what its model lacks. The first Opteron has nothing beyond SSE2."""
    command = ["qemu-x86_64", "-cpu", model, program, "everything"]
    assert answer(tools.run(*command, env={})) == (Code.OK, backend)


def needs_of(symbol):
    needs = re.search(r"Needs .*", KERNELS[symbol].read_text())[0]
    return {each for each, word in (("avx512", "AVX-512"), ("sha2", "SHA-NI")) if word in needs}


@pytest.mark.parametrize("name", sample(["goldmont", "skylake-x", "zen3", "zen4"], [*MACHINES]))
def test_a_machine_runs_kernels_for_its_own_extensions_and_no_other(program, name):
    machine = MACHINES[name]
    finished = run_on(machine, program, "sample", watch=process.calls)
    assert answer(finished) == (Code.OK, machine["backend"])
    kernels = KERNELS.keys() & finished.stderr.split()
    assert bool(kernels) == (machine["backend"] != "portable")
    assert set().union(*map(needs_of, kernels)) == {*X86_64_NEEDS.get(machine["backend"], ())}


@pytest.mark.parametrize(
    ("machine", "instruction"),
    [
        (MACHINES["nehalem"], "vzeroupper"),
        (MACHINES["zen3"], "vpxord %zmm0, %zmm0, %zmm0"),
        (MACHINES["skylake-x"], "sha256rnds2 %xmm1, %xmm2"),
    ],
)
def test_what_a_machine_lacks_traps(tmp_path, machine, instruction):
    (tmp_path / "main.s").write_text(f".globl main\nmain: {instruction}; xor %eax, %eax; ret\n")
    tools.run("cc", "-static-pie", "-znoexecstack", "main.s", "-o", "main", cwd=tmp_path)
    run_on(ZEN_4, tmp_path / "main")
    run_on(machine, tmp_path / "main", status=-signal.SIGILL)


@pytest.fixture(scope="module")
def as_on_macos(builds, sysctl_header):
    source = ROOT / "c_wrapper/src/backend/x86_64/x86_64_cpu.c"
    flags = ["-U__linux__", "-D__APPLE__", f"-I{sysctl_header}", "-Wall", "-Wextra", "-Werror"]
    return builds["host"].link("on_macos", *flags, source)


@pytest.mark.parametrize(
    ("machine", "settings", "backend"),
    [
        ("skylake-x", ["hw.optional.avx512f=1"], "avx512"),
        ("skylake-x", ["hw.optional.avx512f=0"], "avx2"),
        ("skylake-x", [], "avx2"),
        ("haswell", ["hw.optional.avx512f=1"], "avx2"),
    ],
)
def test_macos_goes_by_sysctl_before_it_has_turned_avx512_on(
    as_on_macos, machine, settings, backend
):
    finished = run_on(MACHINES[machine] | {"xcr0": 0x07}, as_on_macos, *settings)
    assert finished.stdout == f"{backend}\n"
