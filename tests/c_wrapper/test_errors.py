"""Each mistake has its own code, and leaves nothing that could be taken for a result."""

import re

import pytest

from support.library import FILLER, FIPS, SIG_BYTES, SPHINCS, Code, Null
from support.paths import ROOT

ANY_CALL = [
    ({"name": "no-such-set"}, Code.UNKNOWN_PARAMS),
    ({"context": bytes(256)}, Code.CONTEXT_LENGTH),
    ({"context": Null(1)}, Code.NULL_POINTER),
    ({"name": SPHINCS, "context": b"x"}, Code.CONTEXT_UNSUPPORTED),
    ({"randomness": b""}, Code.RANDOMNESS_LENGTH),
    ({"randomness": bytes(15)}, Code.RANDOMNESS_LENGTH),
    ({"randomness": bytes(17)}, Code.RANDOMNESS_LENGTH),
    ({"randomness": Null(16)}, Code.NULL_POINTER),
    ({"randomness": bytes(16), "deterministic": 1}, Code.CONFLICTING_OPTIONS),
    ({"internal": 1, "context": b"x"}, Code.CONTEXT_UNSUPPORTED),
    ({"prehash": "MD5"}, Code.UNKNOWN_PREHASH),
    ({"prehash": ""}, Code.UNKNOWN_PREHASH),
    ({"name": SPHINCS, "prehash": "SHA2-256"}, Code.PREHASH_UNSUPPORTED),
    ({"internal": 1, "prehash": "SHA2-256"}, Code.CONFLICTING_OPTIONS),
    ({"prehashed": 1}, Code.CONFLICTING_OPTIONS),
    ({"reserved": [1]}, Code.RESERVED_OPTION),
    ({"reserved": [0] * 7 + [1 << 63]}, Code.RESERVED_OPTION),
]
DIGESTS = [
    ({"prehash": "SHA2-512", "prehashed": 1, "msg": bytes(size)}, Code.DIGEST_LENGTH)
    for size in (0, 63, 65)
]
SECRET_KEYS = [
    ({"sk": bytes(63)}, Code.SECRET_KEY_LENGTH),
    ({"sk": bytes(65)}, Code.SECRET_KEY_LENGTH),
    ({"sk": Null(64)}, Code.NULL_POINTER),
]
PUBLIC_KEYS = [
    ({"pk": bytes(31)}, Code.PUBLIC_KEY_LENGTH),
    ({"pk": bytes(33)}, Code.PUBLIC_KEY_LENGTH),
    ({"pk": Null(32)}, Code.NULL_POINTER),
]
KEYGEN = [
    ({"pk": 31}, Code.PUBLIC_KEY_LENGTH),
    ({"sk": 63}, Code.SECRET_KEY_LENGTH),
    ({"seed": b""}, Code.SEED_LENGTH),
    ({"seed": bytes(47)}, Code.SEED_LENGTH),
    ({"seed": bytes(49)}, Code.SEED_LENGTH),
    ({"pk": Null(32)}, Code.NULL_POINTER),
    ({"sk": Null(64)}, Code.NULL_POINTER),
    ({"seed": Null(48)}, Code.NULL_POINTER),
]
SIGN = [
    ({"sig": SIG_BYTES - 1}, Code.SIGNATURE_LENGTH),
    ({"sig": Null(SIG_BYTES)}, Code.NULL_POINTER),
    ({"msg": Null(1)}, Code.NULL_POINTER),
]
VERIFY = [
    ({"sig": Null()}, Code.SIGNATURE_LENGTH),
    ({"sig": bytes(SIG_BYTES - 1)}, Code.SIGNATURE_LENGTH),
    ({"sig": bytes(SIG_BYTES + 1)}, Code.SIGNATURE_LENGTH),
    ({"sig": Null(SIG_BYTES)}, Code.NULL_POINTER),
    ({"msg": Null(1)}, Code.NULL_POINTER),
]


@pytest.mark.parametrize(("mistake", "expected"), ANY_CALL + KEYGEN)
def test_keygen_refuses(lib, mistake, expected):
    code, pk, sk = lib.keygen(**{"name": FIPS} | mistake)
    assert code == expected
    assert not (pk + sk).strip(FILLER)


@pytest.mark.parametrize(("mistake", "expected"), ANY_CALL + SIGN + SECRET_KEYS + DIGESTS)
def test_sign_refuses(lib, signed, mistake, expected):
    code, sig = lib.sign(**{"name": FIPS, "msg": signed.msg, "sk": signed.sk} | mistake)
    assert code == expected
    assert not sig.strip(FILLER)


@pytest.mark.parametrize(("mistake", "expected"), ANY_CALL + VERIFY + PUBLIC_KEYS + DIGESTS)
def test_verify_refuses(lib, signed, mistake, expected):
    valid = {"name": FIPS, "sig": signed.sig, "msg": signed.msg, "pk": signed.pk}
    assert lib.verify(**valid | mistake) == expected


@pytest.mark.parametrize(("mistake", "expected"), ANY_CALL + SECRET_KEYS)
def test_the_key_check_and_the_signing_stream_refuse(lib, signed, mistake, expected):
    arguments = {"name": FIPS, "sk": signed.sk} | mistake
    assert lib.check_secret_key(**arguments) == expected
    key = arguments.pop("sk")
    result = lib.stream("sign", key=key, steps=["begin", "rewind", "end"], **arguments)
    assert (result.codes, result.written) == ([expected] * 3, b"")


@pytest.mark.parametrize(("mistake", "expected"), ANY_CALL + PUBLIC_KEYS)
def test_the_verifying_stream_refuses(lib, signed, mistake, expected):
    arguments = {"name": FIPS, "pk": signed.pk} | mistake
    key, steps = arguments.pop("pk"), ["begin", ("signature", signed.sig), "end"]
    assert lib.stream("verify", key=key, steps=steps, **arguments).codes == [expected] * 3


@pytest.mark.parametrize("index", [0, 32, 63], ids=["SK.seed", "PK.seed", "PK.root"])
def test_a_damaged_secret_key_gives_no_signature(lib, signed, index):
    sk = bytearray(signed.sk)
    sk[index] ^= 1
    result = lib.sign(FIPS, signed.msg, bytes(sk), sig=SIG_BYTES + 1)
    assert result == (Code.KEY_MISMATCH, bytes(SIG_BYTES) + FILLER)
    assert lib.check_secret_key(FIPS, bytes(sk)) == Code.KEY_MISMATCH
    steps = ["begin", "rewind", "end"]
    assert lib.stream("sign", FIPS, bytes(sk), steps).codes[-1] == Code.KEY_MISMATCH


def test_a_failed_random_source_fails_the_call_and_clears_the_output(build):
    program = build.link("failing_random", "-Wl,--wrap=getentropy")
    assert build.run(program).stdout.splitlines() == [
        f"random keygen: code {Code.RANDOM_SOURCE:d}, cleared",
        "seeded keygen: code 0, filled",
        f"random sign: code {Code.RANDOM_SOURCE:d}, cleared",
        "deterministic sign: code 0, filled",
        f"random stream: code {Code.RANDOM_SOURCE:d}, cleared",
    ]


def test_every_code_has_its_own_explanation(lib):
    unknown = lib.strerror(len(Code))
    assert lib.strerror(-1) == unknown
    assert len({unknown, *(lib.strerror(code) for code in Code)}) == len(Code) + 1


def test_the_header_keeps_the_numbers():
    header = (ROOT / "c_wrapper/include/lanesmith.h").read_text()
    found = re.findall(r"LANESMITH_(?:ERR_)?(\w+) = (\d+)", header)
    assert found == [(code.name, str(code.value)) for code in Code]
