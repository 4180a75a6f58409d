"""options.verify_after_sign holds back a signature that a glitch has spoiled."""

import pytest

from support.library import FIPS, SIG_BYTES, Code

VALID, INVALID, HELD_BACK = "0 valid", "0 invalid", f"{Code.FAULT_DETECTED:d} cleared"


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        (FIPS, "plain"),
        (FIPS, "threads"),
        (FIPS, "prepared"),
        (FIPS, "prehash"),
        ("sphincs-shake-128f-simple", "plain"),
    ],
)
def test_no_glitch_releases_an_invalid_signature(builds, name, mode):
    build = builds["host"]
    program = build.link("glitch", "-Wl,--wrap=lsm_chosen_kernels")
    rows = [line.split() for line in build.run(program, name, mode, 8).stdout.splitlines()]
    without, with_it = ({" ".join(row[at : at + 2]) for row in rows} for at in (0, 2))
    assert INVALID in without
    assert HELD_BACK in with_it
    assert {outcome for outcome in with_it if not outcome.endswith("cleared")} <= {VALID}


@pytest.mark.parametrize("threads", [1, 2])
def test_the_signature_is_the_same(lib, signed, threads):
    options = {"deterministic": 1, "verify_after_sign": 1, "threads": threads}
    assert lib.sign_in_place(FIPS, signed.msg, signed.sk, **options) == (Code.OK, signed.sig)


@pytest.mark.parametrize(
    "options",
    [
        {"context": bytes(255)},
        {"internal": 1},
        {"prehash": "SHA3-256"},
        {"prehash": "SHA2-256", "prehashed": 1},
    ],
)
def test_it_obeys_the_other_options(builds, signed, options):
    host = builds["host"].load(None)
    code, sig = host.sign_in_place(FIPS, bytes(32), signed.sk, verify_after_sign=1, **options)
    assert code == host.verify(FIPS, sig, bytes(32), signed.pk, **options) == Code.OK


def test_a_damaged_key_keeps_its_own_code(lib, signed):
    result = lib.sign(FIPS, b"", signed.sk[:-1] + b"?", verify_after_sign=1)
    assert result == (Code.KEY_MISMATCH, bytes(SIG_BYTES))


def test_a_signing_stream_refuses_it(lib, signed):
    result = lib.stream("sign", FIPS, signed.sk, ["begin", "rewind", "end"], verify_after_sign=1)
    assert (result.codes, result.written) == ([Code.STREAM_CANNOT_VERIFY] * 3, b"")


def test_verifying_ignores_it(lib, signed):
    assert lib.verify(FIPS, signed.sig, signed.msg, signed.pk, verify_after_sign=1) == Code.OK
