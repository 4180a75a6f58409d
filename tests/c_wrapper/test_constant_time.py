"""No secret decides a branch or an address in the compiled library."""

import hashlib
import os
import random
import re

import pytest

from c_wrapper.backends import FASTEST, NATIVE_X86_64
from c_wrapper.sampling import FAST_SETS, OTHER_BUILDS, sample
from support import tools
from support.library import FIPS, n_of

# Every hash family and construction, and each size of key.
FAMILIES = [FIPS, "sphincs-sha2-128f-robust", "SLH-DSA-SHA2-192f", "sphincs-sha2-256f-robust"]
FAMILIES += ["SLH-DSA-SHAKE-128f", "sphincs-shake-192f-robust"]
CALLS = ["check", "sign", "prepared", "stream", "hash"]
PUBLISHERS = ["digest_begin", "wots_digits", "claim_verdict", "same_bytes"]
WRAPS = [f"-Wl,--wrap=lsm_{function}" for function in PUBLISHERS]
OBJECTED = 99
# valgrind hides AVX-512 and SHA-NI, so x86_64/test_traces.py has those back ends.
VISIBLE = ["portable", *sorted({*NATIVE_X86_64, FASTEST} & {"avx2", "neon"})]


def valgrind(program, *arguments, status=0, backend="portable"):
    options = ["--quiet", f"--error-exitcode={OBJECTED}", "--exit-on-first-error=yes"]
    environment = {"PATH": os.environ["PATH"], "LANESMITH_BACKEND": backend}
    command = ["valgrind", *options, program, *arguments]
    return tools.run(*command, status=status, env=environment, timeout=3600)


def assert_no_objection(program, name, calls, backend):
    process = valgrind(program, name, *calls, backend=backend)
    assert process.stderr == ""
    assert process.stdout.splitlines() == [f"{call} 0" for call in ["keygen", *calls]]


@pytest.fixture(scope="module")
def undefined_secrets(builds):
    # In a static program, valgrind objects to the C library's own start-up.
    return builds["host"].link("undefined_secrets", *WRAPS, static=False)


@pytest.mark.parametrize("name", sample(FAMILIES, [*FAST_SETS, "SLH-DSA-SHA2-128s"]))
def test_valgrind_sees_no_secret_branch_or_address(undefined_secrets, name):
    calls = CALLS if name == FIPS else sample(["sign"], CALLS)
    for backend in sample(VISIBLE if "128f" in name else VISIBLE[-1:], VISIBLE):
        assert_no_objection(undefined_secrets, name, calls, backend)


@pytest.mark.parametrize(("compiler", "level"), OTHER_BUILDS)
def test_nor_does_it_with_another_compiler(variant, compiler, level):
    program = variant(compiler + level, compiler, level).link("undefined_secrets", *WRAPS)
    for name in sample([FIPS], FAMILIES):
        for backend in sample(VISIBLE[-1:], VISIBLE):
            assert_no_objection(program, name, CALLS, backend)


def test_valgrind_objects_when_a_root_counts_as_secret(undefined_secrets):
    report = valgrind(undefined_secrets, FIPS, "secret-roots", status=OBJECTED).stderr
    assert "uninitialised value" in report
    assert "lsm_wots_public_keys" in report


@pytest.fixture
def keygen_trace(builds, tmp_path):
    program, host = builds["aarch64"].link("traced_keygen"), builds["host"].load("portable")

    def trace(name, seed, mode="plain"):
        """A digest of the address of each block of instructions that ran, in order."""
        (tmp_path / "seed").write_bytes(seed)
        emulator = ["qemu-aarch64", "-cpu", "cortex-a72", "-d", "exec,nochain", "-D", "log"]
        tools.run(*emulator, program, name, mode, cwd=tmp_path, env={"LANESMITH_BACKEND": "neon"})
        assert (tmp_path / "pk").read_bytes() == host.keygen(name, seed)[1]
        log = (tmp_path / "log").read_bytes()
        (tmp_path / "log").unlink()
        assert (b"keccakf1600x4" if "shake" in name.lower() else b"lanesmith_a72_") in log
        addresses = re.findall(rb"^Trace \d+: \S+ \[\w+/(\w+)/", log, re.MULTILINE)
        assert len(addresses) > 10_000
        return hashlib.sha256(b" ".join(addresses)).hexdigest()

    return trace


@pytest.mark.parametrize("name", sample(FAMILIES, [*FAST_SETS, "SLH-DSA-SHA2-128s"]))
def test_keygen_runs_the_same_aarch64_instructions_for_any_seed(keygen_trace, name):
    size = 3 * n_of(name)
    seeds = [bytes(size), b"\xff" * size, random.Random(name).randbytes(size)]
    assert len({keygen_trace(name, seed) for seed in seeds}) == 1


def test_a_branch_on_the_seed_changes_the_trace(keygen_trace):
    assert keygen_trace(FIPS, bytes(48), "leaky") != keygen_trace(FIPS, b"\1" * 48, "leaky")
