"""Incremental sha256, MGF1, many messages and the fixed-size kernels, against hashlib."""

import hashlib
import itertools
import random
import struct

import pytest

from c_wrapper import hash_calls
from support.library import Code


@pytest.fixture
def rng():
    return random.Random(0)


def four(rng, length):
    return [rng.randbytes(length) for _ in range(4)]


def digests(messages):
    return b"".join(hashlib.sha256(message).digest() for message in messages)


def joined(*fours):
    return [b"".join(pieces) for pieces in zip(*fours, strict=True)]


def test_any_cut_into_pieces_gives_the_same_digests(sha256, rng):
    edges = [0, 1, 8, 55, 56, 63, 64, 65, 128, 200]
    cuts = [*itertools.product(edges, repeat=2), *(rng.choices(edges, k=6) for _ in range(40))]
    messages = [[four(rng, length) for length in cut] for cut in cuts]
    results = sha256(hash_calls.incremental, [(m[:-1], m[-1:], None) for m in messages])
    assert results == [({Code.OK}, [digests(joined(*m))]) for m in messages]


@pytest.mark.parametrize("seed_length", [64, 70])
def test_one_seeded_state_serves_many_finalisations(sha256, rng, seed_length):
    seeds, endings = four(rng, seed_length), [four(rng, length) for length in range(130)]
    expected = [digests(joined(seeds, ending)) for ending in endings]
    assert sha256(hash_calls.incremental, [([seeds], endings, None)]) == [({Code.OK}, expected)]


def padding(length):
    return b"\x80" + bytes((55 - length) % 64) + struct.pack(">Q", 8 * length)


def test_a_hash_begun_elsewhere_can_be_resumed(sha256, rng):
    # A digest is the state after the message and its padding.
    starts, endings = four(rng, 20), four(rng, 90)
    lanes = [struct.unpack(">8I", hashlib.sha256(start).digest()) for start in starts]
    midstate = {"words": list(zip(*lanes, strict=True)), "length": 64}
    expected = digests(joined(starts, [padding(20)] * 4, endings))
    assert sha256(hash_calls.incremental, [([], [endings], midstate)]) == [({Code.OK}, [expected])]


def test_init_erases_the_state(sha256):
    [(before, after)] = sha256(hash_calls.state_around_init, [(b"a secret",)])
    assert b"a secret" in before
    assert not any(after[128:])


def mgf1(seed, length):
    blocks = (seed + struct.pack(">I", counter) for counter in range(length // 32 + 1))
    return digests(blocks)[:length]


@pytest.mark.parametrize("in_place", [False, True])
def test_mgf1(sha256, rng, in_place):
    shapes = [*itertools.product([0, 38, 51, 52, 60, 61, 64, 150], [0, 1, 31, 32, 33, 100])]
    shapes.append((38, 32 * 257 + 5))  # The counter outgrows a byte.
    cases = [(four(rng, seed_length), length, in_place) for seed_length, length in shapes]
    expected = [(Code.OK, [mgf1(seed, length) for seed in seeds]) for seeds, length, _ in cases]
    assert sha256(hash_calls.mgf1, cases) == expected


def test_a_mask_that_outruns_the_counter_is_refused(sha256):
    assert sha256(hash_calls.with_too_long_a_mask) == [([Code.MASK_LENGTH], True)]


def test_many_messages_of_unequal_lengths(sha256, rng):
    lengths = [0, 1, 55, 56, 63, 64, 65, 119, 120, 128, 300, 1000, 5000]
    batches = [rng.choices(lengths, k=count) for count in range(14) for _ in range(6)]
    batches += [rng.choices(lengths[:-1], k=count) for count in range(14, 36)]
    batches += [[length] * count for count in range(1, 19) for length in (55, 200)]
    batches += [range(300), [0] * 9, [10] * 20 + [100_000]]
    cases = [([rng.randbytes(length) for length in batch],) for batch in batches]
    assert sha256(hash_calls.many, cases) == [(Code.OK, digests(batch)) for (batch,) in cases]


@pytest.fixture(scope="module")
def compressions(builds):
    build = builds["aarch64"]
    program = build.link("count_many", "-Wl,--wrap=lanesmith_a72_sha256x4_blocks")
    return lambda lengths: int(build.run(program, *lengths, backend="neon").stdout)


@pytest.mark.parametrize(
    "lengths",
    [
        random.Random(1).choices(range(2000), k=500),
        [6000, 10, 10, 10] * 40,
        [10] * 900 + [19_000],
    ],
    ids=["random", "one-long-in-four", "long-one-last"],
)
def test_many_keeps_the_lanes_full(compressions, lengths):
    blocks = sum((length + 8) // 64 + 1 for length in lengths)
    # Above 1, idle lanes were run; below, blocks were left to scalar code.
    assert 4 * compressions(lengths) / blocks == pytest.approx(1, abs=0.01)


def test_two_messages_are_not_worth_four_lanes(compressions):
    assert (compressions([1000] * 2), compressions([1000] * 3)) == (0, 16)


def test_an_array_of_empty_buffers_may_be_null(sha256):
    expected = ({Code.OK}, digests([b""] * 4), digests([b""] * 3), [mgf1(b"", 32)] * 4)
    assert sha256(hash_calls.with_null_arrays) == [expected]


def test_null_pointers_are_refused_and_nothing_is_written(sha256):
    [(codes, untouched)] = sha256(hash_calls.with_null_pointers)
    assert (set(codes), untouched) == ({Code.NULL_POINTER}, True)


def test_an_unknown_back_end_is_an_error(build):
    assert build.caller(build.backend)(hash_calls.with_good_arguments) == [([Code.OK] * 4, False)]
    refused = [([Code.UNKNOWN_BACKEND] * 4, True)]
    assert build.caller("neo")(hash_calls.with_good_arguments) == refused


def flat(messages):
    return b"".join(messages)


def interleaved(messages):
    lanes = [struct.unpack(f">{len(message) // 4}I", message) for message in messages]
    return b"".join(struct.pack("=4I", *row) for row in zip(*lanes, strict=True))


# The messages' length, the input's and the output's layout, and whether it hashes.
FIXED = {
    "fixed32": (32, flat, flat, True),
    "fixed64": (64, flat, flat, True),
    "fixed32_interleaved": (32, interleaved, interleaved, True),
    "fixed64_interleaved": (64, interleaved, interleaved, True),
    "interleave32": (32, flat, interleaved, False),
    "interleave64": (64, flat, interleaved, False),
    "deinterleave32": (32, interleaved, flat, False),
}


@pytest.mark.parametrize("name", FIXED)
def test_fixed_size_kernels(sha256, rng, name):
    length, layout_in, layout_out, hashes = FIXED[name]
    step = 1 if layout_in is layout_out is flat else 4
    cases, expected = [], []
    for offset, in_place in itertools.product([None, *range(0, 16, step)], [False, True]):
        messages = four(rng, length)
        result = layout_out([digests([m]) for m in messages] if hashes else messages)
        cases.append((name, layout_in(messages), len(result), offset, in_place))
        expected.append(result)
    assert sha256(hash_calls.fixed, cases) == expected


def test_fixed_size_kernels_follow_the_back_end(builds):
    build = builds["aarch64"]
    wraps = [f"-Wl,--wrap=lanesmith_a72_sha256x4_{name}" for name in FIXED]
    program = build.link("count_fixed", *wraps)
    assert build.run(program, backend="neon").stdout.split() == list(FIXED)
    assert build.run(program, backend="portable").stdout == ""
