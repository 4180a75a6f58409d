"""No x86-64 back end strays outside a buffer, or minds where one starts."""

import pytest

from c_wrapper.backends import NATIVE_X86_64, X86_64, has_own_kernels, needs_bochs
from c_wrapper.placed import GUARDS, MISALIGNED, SIGNING, VERIFYING, caller, check_hashes
from c_wrapper.sampling import FAST_SETS, THOROUGH, sample
from support.library import ALL_SETS, FIPS, FIPS_SETS, is_fast

SHAKE = "SLH-DSA-SHAKE-128f"
EVERY_CALL = [*SIGNING, *VERIFYING, "batch"]


def own(backend, names):
    return [name for name in names if THOROUGH or has_own_kernels(backend, name)]


@pytest.mark.parametrize("backend", X86_64)
def test_every_call_stays_between_guard_pages(builds, signed_by, backend):
    call = caller(builds[backend], signed_by)
    if needs_bochs(backend):
        for name in own(backend, sample([FIPS, SHAKE], FAST_SETS)):
            call(name, sample(["verify"], ["keygen", "verify"]), sample(["end"], GUARDS))
        call(FIPS, sample(["keygen"], EVERY_CALL), sample(["end"], GUARDS))
        return
    for name in own(backend, sample(FIPS_SETS, ALL_SETS)):
        call(name, EVERY_CALL if is_fast(name) or THOROUGH else [*VERIFYING, "batch"], GUARDS)


@pytest.mark.parametrize("backend", X86_64)
def test_buffers_may_start_anywhere(builds, signed_by, backend):
    """An instruction that needs an aligned operand would fault."""
    call = caller(builds[backend], signed_by)
    if needs_bochs(backend):
        call(FIPS, sample(["verify-stream"], EVERY_CALL), ["1"])
    else:
        for name in own(backend, [FIPS, SHAKE]):
            call(name, EVERY_CALL, sample(["1", "8", "16", "32"], [*MISALIGNED, "16", "32"]))


@pytest.mark.parametrize("backend", X86_64)
def test_prehashes_and_the_hash_api_stay_between_guard_pages(builds, signed_by, backend):
    in_full = THOROUGH or not needs_bochs(backend)
    if in_full:
        caller(builds[backend], signed_by)(FIPS, ["prehashes"], ["end"])
    check_hashes(builds[backend], [*GUARDS, "1", "8"] if in_full else ["end"])


def test_the_sanitizers_find_nothing_in_signing_at_any_width(sanitized, signed_by):
    call = caller(sanitized, signed_by)
    for backend in NATIVE_X86_64:
        for name in own(backend, sample([FIPS, "SLH-DSA-SHA2-256f", SHAKE], ALL_SETS)):
            calls = SIGNING if name == FIPS else sample(["prepared"], SIGNING)
            assert call(name, calls, ["heap"], backend=backend) == ""
