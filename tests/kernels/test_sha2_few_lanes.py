"""SHA-256 of one message, and SHA-512 of two, against hashlib."""

import hashlib
import struct
from random import Random

import pytest

from kernels import abi_calls, buffer_calls
from kernels.catalogue import Variant, committed
from lanesmith.algorithms.roots import fractional_roots
from support import aarch64


@pytest.mark.parametrize(
    "variant", [Variant("sha256_blocks", "sha256_blocks"), *committed("sha256_blocks")]
)
def test_digests_and_the_calling_convention(variant, library, abi_probe):
    start = struct.pack("<8I", *fractional_roots(degree=2, count=8, bits=32))
    calls, expected = [], []
    for length in range(0, 400, 11):
        message = Random(length).randbytes(length)
        padded = message + b"\x80" + bytes(-(length + 9) % 64) + (8 * length).to_bytes(8, "big")
        calls.append([start, padded, len(padded) // 64])
        expected.append(struct.unpack(">8I", hashlib.sha256(message).digest()))
    found = aarch64.call(buffer_calls.call_each, library, variant.symbol, calls)
    assert [struct.unpack("<8I", state) for state, _ in found] == expected
    changed, _ = aarch64.call(abi_calls.probe, abi_probe, library, variant.symbol, calls[-1])
    assert changed == []


@pytest.mark.parametrize("variant", [Variant("sha512x2_words", "sha512x2_words")])
def test_sha512_in_two_lanes(variant, library):
    messages = [b"left" * 20, b"rite" * 20]
    blocks = [struct.unpack(">16Q", m + b"\x80".ljust(46, b"\0") + b"\x02\x80") for m in messages]
    start = fractional_roots(degree=2, count=8, bits=64)

    def side_by_side(lanes):
        return b"".join(struct.pack("<2Q", *pair) for pair in zip(*lanes, strict=True))

    call = [side_by_side([start, start]), side_by_side(blocks)]
    ((state, _),) = aarch64.call(buffer_calls.call_each, library, variant.symbol, [call])
    assert state == side_by_side(struct.unpack(">8Q", hashlib.sha512(m).digest()) for m in messages)
