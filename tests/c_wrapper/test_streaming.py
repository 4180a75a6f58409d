"""Streams give what the one-shot calls give, in pieces of any size, and refuse misuse."""

import hashlib
import itertools
import random

import pytest

from support.library import ALL_SETS, FIPS, Code, Null, is_fast, n_of

MESSAGE = random.Random(2).randbytes(700)
OK, ORDER = Code.OK, Code.STREAM_ORDER


def pieces(step, data, sizes):
    at, steps = 0, []
    for size in itertools.cycle(sizes):
        if at >= len(data):
            break
        steps.append((step, data[at : at + size]))
        at += size
    return steps


def signing(msg, sizes=(1, 0, 7, 64, 129, 300)):
    first, second = pieces("message", msg, sizes), pieces("message", msg, sizes[::-1])
    return ["begin", *first, "rewind", *second, "end"]


def verifying(sig, msg, n=16, sizes=(1, 0, 5, 137, 2500, 9000)):
    head, rest = pieces("signature", sig[:n], sizes), pieces("signature", sig[n:], sizes)
    return ["begin", *head, *pieces("message", msg, sizes), *rest, "end"]


def assert_streams_agree(lib, name, msg, **options):
    n = n_of(name)
    _, pk, sk = lib.keygen(name, bytes(range(3 * n)))
    code, sig = lib.sign(name, msg, sk, deterministic=1, **options)
    made = lib.stream("sign", name, sk, signing(msg), deterministic=1, **options)
    assert ({code, *made.codes}, made.written) == ({OK}, sig)
    assert not any(made.memory)
    assert set(lib.stream("verify", name, pk, verifying(sig, msg, n), **options).codes) == {OK}
    *before, verdict = lib.stream("verify", name, pk, verifying(sig, msg[::-1], n), **options).codes
    assert (set(before), verdict) == ({OK}, Code.BAD_SIGNATURE)


@pytest.mark.parametrize("name", [name for name in ALL_SETS if is_fast(name)])
def test_streams_equal_one_shot_calls(builds, fastest, name):
    assert_streams_agree(builds["host"].load_exactly(), name, MESSAGE)
    assert_streams_agree(fastest, name, MESSAGE)


@pytest.mark.parametrize(
    "options",
    [
        {"context": bytes(range(255))},
        {"internal": 1},
        {"prehash": "SHA3-384", "context": bytes(range(255))},
        {"prehash": "SHA2-512", "prehashed": 1},
    ],
    ids=["context", "internal", "prehash", "digest"],
)
def test_streams_obey_the_options(lib, options):
    assert_streams_agree(lib, FIPS, MESSAGE[:64] if "prehashed" in options else MESSAGE, **options)


@pytest.mark.parametrize("size", [1, 15, 448, 608, 609, 20000])
def test_a_signature_verifies_in_pieces_of_one_size(builds, signed, size):
    steps = verifying(signed.sig, signed.msg, sizes=[size])
    assert set(builds["host"].load(None).stream("verify", FIPS, signed.pk, steps).codes) == {OK}


def test_an_empty_message_needs_no_call_and_signing_is_randomised(lib, signed):
    first, second = (lib.stream("sign", FIPS, signed.sk, signing(b"")).written for _ in range(2))
    assert first != second
    steps = ["begin", ("signature", Null()), ("signature", first), "end"]
    assert lib.stream("verify", FIPS, signed.pk, steps).codes == [OK] * 4


def test_a_prehash_needs_only_one_pass(lib, signed):
    options = {"prehash": "SHA2-256", "deterministic": 1}
    made = lib.stream("sign", FIPS, signed.sk, ["begin", ("message", MESSAGE), "end"], **options)
    digest = hashlib.sha256(MESSAGE).digest()
    assert (made.codes[-1], made.written) == lib.sign(
        FIPS, digest, signed.sk, prehashed=1, **options
    )
    assert made.codes == [OK] * 3


def assert_stopped(result, codes):
    assert result.codes == codes
    assert not result.written
    assert not any(result.memory[8:])  # The first word keeps the error.


@pytest.mark.parametrize("options", [{}, {"prehash": "SHAKE-128"}], ids=["pure", "prehash"])
@pytest.mark.parametrize("second", [b"", b"ab", b"abd", b"abc\0"])
def test_passes_that_differ_emit_nothing(lib, signed, second, options):
    steps = ["begin", ("message", b"abc"), "rewind", ("message", second), "end"]
    result = lib.stream("sign", FIPS, signed.sk, steps, **options)
    assert_stopped(result, [OK] * 4 + [Code.MESSAGE_CHANGED])


@pytest.mark.parametrize(
    ("steps", "codes"),
    [
        ([("message", b"x")], [ORDER]),
        (["rewind"], [ORDER]),
        (["end"], [ORDER]),
        (["begin", "end"], [OK, ORDER]),
        (["begin", "rewind", "rewind", "end"], [OK, OK, ORDER, ORDER]),
        (["begin", "rewind", "abort", "end"], [OK, OK, ORDER]),
        (["begin", ("message", Null(1)), "rewind", "end"], [OK] + [Code.NULL_POINTER] * 3),
        (["begin", "rewind", "end without writer", "end"], [OK, OK] + [Code.NULL_POINTER] * 2),
    ],
)
def test_misused_signing_emits_nothing_and_wipes_the_key(lib, signed, steps, codes):
    assert_stopped(lib.stream("sign", FIPS, signed.sk, steps), codes)


def test_begin_clears_an_error_and_end_closes_the_stream(lib, signed):
    steps = ["end", *signing(signed.msg, [99]), "end"]
    result = lib.stream("sign", FIPS, signed.sk, steps, deterministic=1)
    assert (result.codes, result.written) == ([ORDER] + [OK] * 5 + [ORDER], signed.sig)
    steps = ["end", *verifying(signed.sig, signed.msg, sizes=[20000]), "end"]
    assert lib.stream("verify", FIPS, signed.pk, steps).codes == [ORDER] + [OK] * 5 + [ORDER]


@pytest.mark.parametrize(
    "failing_call", [0, 1, 66, 67, 858], ids=["R", "FORS", "end-of-FORS", "WOTS", "last"]
)
def test_a_failed_writer_is_not_called_again(builds, signed, failing_call):
    host = builds["host"].load(None)
    steps = [
        "begin",
        ("message", signed.msg),
        "rewind",
        ("message", signed.msg),
        ("end", failing_call),
    ]
    result = host.stream("sign", FIPS, signed.sk, steps, deterministic=1)
    assert result.codes[-1] == Code.WRITE_FAILED
    sizes = [16] + [16, 96] * 33 + ([16] * 35 + [48]) * 22
    assert result.written == signed.sig[: sum(sizes[: failing_call + 1])]
    assert not any(result.memory[8:])


@pytest.mark.parametrize("size", [31, 33])
def test_a_digest_of_the_wrong_size_is_refused(lib, signed, size):
    options = {"prehash": "SHA2-256", "prehashed": 1}
    for steps in (signing(bytes(size)), ["begin", ("message", bytes(size)), "end"]):
        result = lib.stream("sign", FIPS, signed.sk, steps, **options)
        assert (result.codes[-1], result.written) == (Code.DIGEST_LENGTH, b"")
    result = lib.stream("verify", FIPS, signed.pk, verifying(signed.sig, bytes(size)), **options)
    assert result.codes[-1] == Code.DIGEST_LENGTH


@pytest.mark.parametrize("length", [0, 15, 16, 17, 17088 - 608, 17087, 17089])
def test_a_signature_of_the_wrong_length_is_refused(lib, signed, length):
    steps = verifying((signed.sig + b"\0")[:length], signed.msg if length >= 16 else b"")
    assert lib.stream("verify", FIPS, signed.pk, steps).codes[-1] == Code.SIGNATURE_LENGTH


@pytest.mark.parametrize("at", [0, 15, 17, 17088])
def test_the_message_must_follow_the_randomizer(lib, signed, at):
    head, rest = ("signature", signed.sig[:at]), ("signature", signed.sig[at:])
    steps = ["begin", head, ("message", signed.msg), rest, "end"]
    assert lib.stream("verify", FIPS, signed.pk, steps).codes == [OK, OK] + [ORDER] * 3


@pytest.mark.parametrize("step", ["signature", "message"])
def test_a_missing_piece_stops_verification(lib, signed, step):
    steps = ["begin", ("signature", signed.sig[:16]), (step, Null(1)), "end"]
    assert lib.stream("verify", FIPS, signed.pk, steps).codes == [OK, OK] + [Code.NULL_POINTER] * 2


def test_a_null_stream_is_refused(lib, signed):
    made = lib.stream("sign", FIPS, signed.sk, [*signing(b"x"), "abort"], null=True)
    checked = lib.stream("verify", FIPS, signed.pk, verifying(bytes(17), b"x"), null=True)
    assert {*made.codes, *checked.codes} == {Code.NULL_POINTER}
