"""The description itself, before any pass, against hashlib."""

import hashlib
import struct
from random import Random

import pytest

from lanesmith.algorithms import sha256_kernels
from lanesmith.algorithms.roots import fractional_roots
from lanesmith.errors import LanesmithError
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


@pytest.mark.parametrize("to_words", [False, True])
def test_more_lanes_than_words_are_refused(to_words):
    with pytest.raises(LanesmithError, match="8 words cannot be transposed in 16 lanes"):
        sha256_kernels.convert(512, length=32, to_words=to_words)
