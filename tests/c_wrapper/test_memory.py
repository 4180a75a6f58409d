"""No call strays outside its buffers: guard pages on AArch64, and sanitizers on the host."""

import hashlib
import signal

import pytest

from c_wrapper.sampling import FAST_SETS, sample
from support.library import ALL_SETS, FIPS

GUARDS = ["0", "end"]
MISALIGNED = [str(offset) for offset in range(1, 16)]
SIGNING = ["keygen", "sign", "prepared", "sign-stream"]
VERIFYING = ["verify", "verify-stream"]


def caller(build, signed_by):
    program = build.link("placed_calls")

    def call(name, calls, placements, status=0):
        signed = signed_by(name)
        inputs = (signed.seed, signed.sk, signed.context, signed.msg, signed.sig)
        arguments = [name, *(data.hex() for data in inputs), ",".join(calls), *placements]
        process = build.run(program, *arguments, status=status, timeout=3600)
        made = [f"{call} {placement}" for call in calls for placement in placements]
        assert process.stdout.splitlines() == (made if status == 0 else [])
        return process.stderr

    return call


@pytest.fixture(scope="module")
def on_aarch64(builds, signed_by):
    return caller(builds["aarch64"], signed_by)


@pytest.fixture(scope="module")
def under_sanitizers(sanitized, signed_by):
    return caller(sanitized, signed_by)


def check_hashes(build, placements):
    digests = [hashlib.sha256(bytes(range(length))).hexdigest() for length in range(131)]
    process = build.run(build.link("placed_hashes"), *placements)
    assert process.stdout.split() == digests * len(placements)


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


@pytest.mark.parametrize(("call", "placement"), [("underrun", "0"), ("overrun", "end")])
def test_a_guard_page_stops_one_byte_too_many(on_aarch64, call, placement):
    on_aarch64(FIPS, [call], [placement], status=-signal.SIGSEGV)


@pytest.mark.parametrize("name", ALL_SETS)
def test_the_sanitizers_find_nothing_in_verifying(under_sanitizers, name):
    assert under_sanitizers(name, [*VERIFYING, "batch"], ["heap"]) == ""


@pytest.mark.parametrize(
    "name", sample([FIPS, "sphincs-sha2-256f-robust", "sphincs-shake-128f-robust"])
)
def test_the_sanitizers_find_nothing_in_signing(under_sanitizers, name):
    calls = SIGNING if name == FIPS else sample(["prepared"], SIGNING)
    assert under_sanitizers(name, calls, ["heap"]) == ""


def test_the_sanitizers_find_nothing_in_hashing(sanitized, under_sanitizers):
    assert under_sanitizers(FIPS, ["prehashes"], ["heap"]) == ""
    check_hashes(sanitized, ["heap"])


def test_address_sanitizer_sees_one_byte_too_many(under_sanitizers):
    report = under_sanitizers(FIPS, ["overrun"], ["heap"], status=1)
    assert "AddressSanitizer: heap-buffer-overflow" in report


def test_undefined_behavior_sanitizer_sees_a_misaligned_struct(under_sanitizers):
    report = under_sanitizers(FIPS, ["misaligned"], ["heap"], status=1)
    assert report.startswith("c_wrapper/src/")
    assert "runtime error: member access within misaligned address" in report
