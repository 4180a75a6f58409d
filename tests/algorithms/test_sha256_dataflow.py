"""The description itself, before any pass, against hashlib."""

import hashlib
import struct
from random import Random

import pytest

from lanesmith.algorithms import sha256_kernels
from lanesmith.algorithms.roots import fractional_roots
from lanesmith.ir.interpreter import run


@pytest.mark.parametrize("lanes", [1, 4, 16])
def test_any_vector_width_gives_hashlibs_digests(lanes):
    messages = [Random(lane).randbytes(100) for lane in range(lanes)]
    padding = b"\x80".ljust(20, b"\0") + (800).to_bytes(8, "big")
    memory = {f"in[{lane}]": bytearray(text + padding) for lane, text in enumerate(messages)}
    start = fractional_roots(degree=2, count=8, bits=32)
    memory["state"] = bytearray(b"".join(struct.pack("<I", word) * lanes for word in start))

    run(sha256_kernels.blocks(32 * lanes), memory, {"blocks": 2})

    words = struct.unpack(f"<{8 * lanes}I", memory["state"])
    assert [struct.pack(">8I", *words[lane::lanes]) for lane in range(lanes)] == [
        hashlib.sha256(text).digest() for text in messages
    ]


@pytest.mark.parametrize("lanes", [2, 8])
def test_the_core_kernel_takes_the_width_of_the_target(lanes):
    start = fractional_roots(degree=2, count=8, bits=32)
    blocks = [[lane << 24 | 0x80 << 16, *[0] * 14, 8] for lane in range(lanes)]
    words = [word for column in zip(*blocks, strict=True) for word in column]
    memory = {
        "w": bytearray(struct.pack(f"<{16 * lanes}I", *words)),
        "state": bytearray(b"".join(struct.pack("<I", word) * lanes for word in start)),
    }

    run(sha256_kernels.words(32 * lanes), memory, {})

    state = struct.unpack(f"<{8 * lanes}I", memory["state"])
    assert [struct.pack(">8I", *state[lane::lanes]) for lane in range(lanes)] == [
        hashlib.sha256(bytes([lane])).digest() for lane in range(lanes)
    ]


@pytest.mark.parametrize("lanes", [4, 8, 16])
@pytest.mark.parametrize("count", [1, 6, 8, 25])
def test_any_number_of_words_is_transposed(lanes, count):
    by_lane = struct.pack(f">{lanes * count}I", *range(lanes * count))
    words = [lane * count + word for word in range(count) for lane in range(lanes)]
    by_word = struct.pack(f"<{lanes * count}I", *words)
    for to_words, given, expected in ((True, by_lane, by_word), (False, by_word, by_lane)):
        memory = {"in": bytearray(given), "out": bytearray(len(given))}
        run(sha256_kernels.convert(32 * lanes, length=4 * count, to_words=to_words), memory, {})
        assert memory["out"] == expected
