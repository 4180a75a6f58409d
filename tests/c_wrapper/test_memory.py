"""No call strays outside its buffers: guard pages for kernels, and sanitizers on the host."""

import signal

import pytest

from c_wrapper.backends import NATIVE_X86_64, X86_64, has_own_kernels
from c_wrapper.placed import GUARDS, MISALIGNED, SIGNING, VERIFYING, caller, check_hashes
from c_wrapper.sampling import FAST_SETS, sample
from support.library import ALL_SETS, FIPS

SANITIZED = ["portable", *NATIVE_X86_64]  # The sanitizers need the processor itself.


@pytest.fixture(scope="module")
def on_aarch64(builds, signed_by):
    return caller(builds["aarch64"], signed_by)


@pytest.fixture(scope="module")
def under_sanitizers(sanitized, signed_by):
    return caller(sanitized, signed_by)


@pytest.mark.parametrize("name", ALL_SETS)
def test_verifying_stays_between_guard_pages(on_aarch64, name):
    on_aarch64(name, sample(["verify"], [*VERIFYING, "batch"]), GUARDS)


@pytest.mark.parametrize("name", sample([FIPS], FAST_SETS))
def test_every_other_call_stays_between_guard_pages(on_aarch64, name):
    on_aarch64(name, [*SIGNING, "verify-stream", "batch"], GUARDS)


def test_prehashes_and_the_hash_api_stay_between_guard_pages(builds, on_aarch64):
    on_aarch64(FIPS, ["prehashes"], GUARDS)
    check_hashes(builds["aarch64"], GUARDS + MISALIGNED)


@pytest.mark.parametrize("name", sample([FIPS]))
def test_verifying_works_at_every_misalignment(on_aarch64, name):
    on_aarch64(name, VERIFYING, MISALIGNED)


@pytest.mark.parametrize("call", sample(["keygen", "sign"], SIGNING))
def test_signing_works_at_every_misalignment(on_aarch64, call):
    on_aarch64(FIPS, [call], MISALIGNED)


@pytest.mark.parametrize("backend", ["aarch64", *X86_64])
@pytest.mark.parametrize(("call", "placement"), [("underrun", "0"), ("overrun", "end")])
def test_a_guard_page_stops_one_byte_too_many(builds, signed_by, backend, call, placement):
    caller(builds[backend], signed_by)(FIPS, [call], [placement], status=-signal.SIGSEGV)


@pytest.mark.parametrize("name", ALL_SETS)
def test_the_sanitizers_find_nothing_in_verifying(under_sanitizers, name):
    for backend in SANITIZED:
        if backend == "portable" or has_own_kernels(backend, name):
            assert under_sanitizers(name, [*VERIFYING, "batch"], ["heap"], backend=backend) == ""


@pytest.mark.parametrize(
    "name", sample([FIPS, "sphincs-sha2-256f-robust", "sphincs-shake-128f-robust"])
)
def test_the_sanitizers_find_nothing_in_signing(under_sanitizers, name):
    calls = SIGNING if name == FIPS else sample(["prepared"], SIGNING)
    assert under_sanitizers(name, calls, ["heap"], backend="portable") == ""


@pytest.mark.parametrize("backend", SANITIZED)
def test_the_sanitizers_find_nothing_in_hashing(sanitized, under_sanitizers, backend):
    assert under_sanitizers(FIPS, ["prehashes"], ["heap"], backend=backend) == ""
    check_hashes(sanitized, ["heap"], backend=backend)


def test_address_sanitizer_sees_one_byte_too_many(under_sanitizers):
    report = under_sanitizers(FIPS, ["overrun"], ["heap"], status=1)
    assert "AddressSanitizer: heap-buffer-overflow" in report


def test_undefined_behavior_sanitizer_sees_a_misaligned_struct(under_sanitizers):
    report = under_sanitizers(FIPS, ["misaligned"], ["heap"], status=1)
    assert report.startswith("c_wrapper/src/")
    assert "runtime error: member access within misaligned address" in report
