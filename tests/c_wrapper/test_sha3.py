"""SHA-3 and SHAKE against hashlib, and how full their lanes and those of the SHAKE sets are."""

import hashlib
import random

import pytest

from c_wrapper import sha3_calls
from support.library import Code

# The rate, and output lengths to try.
FUNCTIONS = {
    "sha3_224": (144, [28]),
    "sha3_256": (136, [32]),
    "sha3_384": (104, [48]),
    "sha3_512": (72, [64]),
    "shake128": (168, [0, 1, 33, 167, 168, 169, 336, 1000]),
    "shake256": (136, [0, 1, 33, 135, 136, 137, 272, 1000]),
}


def expected(name, message, out_len):
    if name.startswith("shake"):
        return hashlib.new(name.replace("shake", "shake_"), message).digest(out_len)
    return hashlib.new(name, message).digest()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_one_message_of_every_length(keccak, name):
    rng, (rate, out_lens) = random.Random(name), FUNCTIONS[name]
    lengths = [*range(rate + 10), 2 * rate - 1, 2 * rate, 2 * rate + 1, 10_000]
    cases = [(name, rng.randbytes(length), rng.choice(out_lens)) for length in lengths]
    cases += [(name, rng.randbytes(200), out_len, True) for out_len in out_lens]
    assert keccak(sha3_calls.one, cases) == [(Code.OK, expected(*case[:3])) for case in cases]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_many_messages_of_unequal_lengths(keccak, name):
    rng, (rate, out_lens) = random.Random(name), FUNCTIONS[name]
    lengths = [0, 1, 7, 8, rate - 1, rate, rate + 1, 167, 168, 2 * rate - 1, 2 * rate, 1000]
    batches = [rng.choices(lengths, k=count) for count in range(19)]
    batches += [[length] * count for count in range(1, 10) for length in (rate - 1, 2 * rate + 9)]
    shapes = [(batch, rng.choice(out_lens)) for batch in batches]
    shapes += [(lengths, out_len) for out_len in out_lens]
    shapes += [(batch, out_lens[-1]) for batch in ([0] * 9, [10] * 9 + [20_000])]
    cases = [(name, [rng.randbytes(n) for n in batch], out_len) for batch, out_len in shapes]
    digests = [b"".join(expected(name, m, out_len) for m in batch) for _, batch, out_len in cases]
    assert keccak(sha3_calls.many, cases) == [(Code.OK, digest) for digest in digests]


@pytest.mark.parametrize(("suffix", "count"), [("", 1), ("x2", 2), ("x4", 4), ("x8", 8)])
def test_the_bare_permutations_make_a_sponge(keccak, suffix, count):
    """The second block of output depends on all 25 words after the first."""
    messages = [random.Random(lane).randbytes(167) for lane in range(count)]
    states = b"".join(message + b"\x9f" + bytes(32) for message in messages)
    for block in (slice(0, 168), slice(168, 336)):
        [states] = keccak(sha3_calls.permute, [(f"keccakf1600{suffix}", states)])
        rates = [states[200 * lane :][:168] for lane in range(count)]
        assert rates == [hashlib.shake_128(message).digest(336)[block] for message in messages]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_error_writes_nothing(build, name):
    call, refusing = build.caller(build.backend), build.caller("neo")
    assert call(sha3_calls.with_good_arguments, [(name,)]) == [([Code.OK] * 2, False)]
    assert call(sha3_calls.with_null_pointers, [(name,)]) == [([Code.NULL_POINTER] * 6, True)]
    refused = [([Code.UNKNOWN_BACKEND] * 2, True)]
    assert refusing(sha3_calls.with_good_arguments, [(name,)]) == refused


@pytest.fixture(scope="module")
def calls(builds):
    """The calls of keccakf1600, keccakf1600x4 and the fused F."""
    build = builds["aarch64"]
    program = build.link("count_keccak", "-Wl,--wrap=lsm_chosen_kernels")
    return lambda *arguments: tuple(map(int, build.run(program, *arguments).stdout.split()))


@pytest.mark.parametrize(
    "lengths",
    [random.Random(1).choices(range(2000), k=500), [6000, 10, 10, 10] * 40, [10] * 900 + [19_000]],
    ids=["random", "one-long-in-four", "long-one-last"],
)
def test_many_keeps_the_lanes_full(calls, lengths):
    ones, fours, _ = calls("many", *lengths)
    blocks = sum(length // 136 + 1 for length in lengths)
    assert ones + 4 * fours == blocks
    assert ones < 0.01 * blocks


def test_signing_runs_no_idle_lane_and_fuses_every_f(calls):
    ones, fours, fused = calls("sign", "SLH-DSA-SHAKE-128f")
    assert 4 * fused == 22 * 8 * 35 * 16 + 33 * 64 * 2
    # Each WOTS+ key has five blocks. Only a tree's top two levels are narrower than the lanes.
    assert 4 * fours == 22 * (8 * 5 + 4) + 33 * 60
    assert ones == (22 + 33) * 3 + 5 + 2  # Also the FORS key, and the message twice.
