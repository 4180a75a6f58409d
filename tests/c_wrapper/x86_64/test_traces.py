"""Constant time where valgrind cannot look: the same jumps and addresses for any secrets."""

import random

import pytest

from c_wrapper.backends import X86_64, has_own_kernels
from c_wrapper.sampling import sample
from support.library import FIPS
from support.x86_64 import process

SHAKE = "SLH-DSA-SHAKE-128f"
# Each kernel and both constructions. valgrind sees avx2.
FEW = [("sha-ni", FIPS, "fors"), ("avx512", FIPS, "fors"), ("avx512", SHAKE, "keygen")]
FEW += [("avx512-sha-ni", "SLH-DSA-SHA2-192f", "keygen"), ("avx512-paired", FIPS, "fors")]
SETS = [FIPS, SHAKE, "SLH-DSA-SHA2-192f", "SLH-DSA-SHA2-256f", "SLH-DSA-SHAKE-256f"]
SETS += ["sphincs-sha2-192f-robust", "sphincs-shake-128f-robust"]
ALL = [
    (backend, name, "sign" if name in (FIPS, SHAKE) else "fors")
    for backend in X86_64
    for name in SETS
    if has_own_kernels(backend, name)
]


@pytest.fixture
def traces(builds, tmp_path):
    wraps = "-Wl,--wrap=lsm_digest_begin,--wrap=lsm_wots_digits"
    program = builds["host"].link("traced_secrets", wraps)

    def trace(backend, name, work, secrets):
        (tmp_path / "seed").write_bytes(secrets)
        options = {"env": {"LANESMITH_BACKEND": backend}, "cwd": tmp_path, "timeout": 3600}
        finished = process.run(program, name, work, watch=process.addresses, **options)
        count, digest = finished.stderr.split()
        assert int(count) > 20_000
        return digest

    seeds = [bytes(512), random.Random(0).randbytes(512), *sample([], [b"\xff" * 512])]
    return lambda *case: {trace(*case, secrets) for secrets in seeds}


@pytest.mark.parametrize(("backend", "name", "work"), sample(FEW, ALL))
def test_any_secrets_give_one_trace(traces, backend, name, work):
    assert len(traces(backend, name, work)) == 1


def test_an_address_that_depends_on_a_secret_changes_the_trace(traces):
    assert len(traces("sha-ni", FIPS, "leaky")) > 1
