"""options.threads changes who does the work, and never the result."""

import pytest

from support import tools
from support.library import FIPS, SIG_BYTES, Code, n_of

WRAP = "-Wl,--wrap=pthread_create,--wrap=pthread_join"
SPLIT_CALLS = ["keygen", "check", "sign", "prepare", "prepared", "batch"]
UNSPLIT_CALLS = ["verify", "stream"]


@pytest.fixture(scope="module")
def host(builds):
    return builds["host"].load("portable")


@pytest.mark.parametrize("threads", [2, 3, 4, 32])
def test_both_builds_give_one_threads_bytes(lib, signed, threads):
    assert lib.keygen(FIPS, signed.seed, threads=threads) == (Code.OK, signed.pk, signed.sk)
    result = lib.sign(FIPS, signed.msg, signed.sk, deterministic=1, threads=threads)
    assert result == (Code.OK, signed.sig)


def test_every_number_of_threads_gives_the_same_signature(host, signed):
    for threads in [*range(34), 2**32 - 1]:
        result = host.sign(FIPS, signed.msg, signed.sk, deterministic=1, threads=threads)
        assert result == (Code.OK, signed.sig), threads


@pytest.mark.parametrize(
    ("name", "threads"),
    [
        ("SLH-DSA-SHA2-128s", 3),
        ("sphincs-sha2-256s-simple", 5),
        ("sphincs-sha2-192f-robust", 4),
        ("SLH-DSA-SHA2-256f", 7),
        ("sphincs-shake-128f-robust", 2),
    ],
)
def test_other_shapes_and_families_give_the_same_bytes(host, name, threads):
    seed = bytes(range(3 * n_of(name)))
    _, pk, sk = host.keygen(name, seed)
    assert host.keygen(name, seed, threads=threads) == (Code.OK, pk, sk)
    code, sig = host.sign(name, b"split", sk, deterministic=1, threads=threads)
    # Only one signature with this R verifies, and the same code makes R for every thread count.
    assert code == host.verify(name, sig, b"split", pk) == Code.OK


def test_a_message_can_be_signed_in_place(lib, signed):
    result = lib.sign_in_place(FIPS, signed.msg, signed.sk, deterministic=1, threads=3)
    assert result == (Code.OK, signed.sig)


def test_a_damaged_key_is_still_found(lib, signed):
    sk = bytes([signed.sk[0] ^ 1]) + signed.sk[1:]
    assert lib.sign(FIPS, signed.msg, sk, threads=3) == (Code.KEY_MISMATCH, bytes(SIG_BYTES))
    assert lib.check_secret_key(FIPS, sk, threads=3) == Code.KEY_MISMATCH


def calls_of(output):
    """By call: its code, the threads that it started, and whether its output is all zeros."""
    rows = map(str.split, output.splitlines())
    return {call: (Code(int(code)), int(n), zeros == "1") for call, code, n, zeros in rows}


@pytest.fixture(scope="module")
def failing_threads(build):
    return build.link("failing_threads", WRAP)


@pytest.mark.parametrize("allowed", [0, 2])
def test_a_thread_that_cannot_start_fails_the_call(build, failing_threads, allowed):
    calls = calls_of(build.run(failing_threads, 4, allowed).stdout)
    expected = dict.fromkeys(SPLIT_CALLS, (Code.THREAD_FAILED, allowed, True))
    expected |= dict.fromkeys(UNSPLIT_CALLS, (Code.OK, 0, True))
    if allowed:  # The top tree of 128f has work for only two threads.
        expected |= {"keygen": (Code.OK, 1, False), "check": (Code.OK, 1, True)}
    assert calls == expected


@pytest.mark.parametrize(("threads", "most_started"), [(0, 0), (1, 0), (1000, 31)])
def test_the_threads_started_keep_to_the_limit(builds, threads, most_started):
    build = builds["host"]
    calls = calls_of(build.run(build.link("failing_threads", WRAP), threads, 1000).stdout)
    assert {code for code, _, _ in calls.values()} == {Code.OK}
    assert max(started for _, started, _ in calls.values()) == most_started


def test_a_build_without_pthreads_refuses_more_than_one(variant):
    build = variant("no-threads", "cc", "-Og -Werror -DLANESMITH_NO_THREADS")
    assert "pthread" not in tools.run("nm", "--undefined-only", build.archive).stdout
    program = build.link("failing_threads", WRAP)
    for threads, expected in [(1, Code.OK), (2, Code.THREADS_UNAVAILABLE)]:
        calls = calls_of(build.run(program, threads, 0).stdout)
        assert {code for code, _, _ in calls.values()} == {expected}


def test_thread_sanitizer_finds_no_race(variant):
    build = variant("thread-sanitized", "cc", "-O1 -fsanitize=thread")
    program, variables = build.link("racing"), {"TSAN_OPTIONS": "halt_on_error=1"}
    assert build.run(program, "apart", variables=variables).stderr == ""
    assert "data race" in build.run(program, "together", variables=variables, status=66).stderr
