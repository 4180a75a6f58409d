"""SHA-2 of one message, and of two, against hashlib. Most of these are generated afresh."""

import hashlib
import struct
from random import Random

import pytest

from kernels import abi_calls, buffer_calls
from kernels.catalogue import Variant, committed
from lanesmith.algorithms.roots import fractional_roots
from support import aarch64


@pytest.mark.parametrize(
    "variant",
    [Variant(name, name) for name in ("sha256_blocks",)] + committed("sha256_blocks"),
)
def test_digests_and_the_calling_convention(variant, library, abi_probe):
    name, form = variant.kernel.split("_")
    word, size = ("I", 4) if name == "sha256" else ("Q", 8)
    start = struct.pack(f"<8{word}", *fractional_roots(degree=2, count=8, bits=8 * size))
    calls, expected = [], []
    for length in range(0, 100 if form == "words" else 400, 11):
        message = Random(length).randbytes(length)
        zeros = -(length + 1 + 2 * size) % (16 * size)
        padded = message + b"\x80" + bytes(zeros) + (8 * length).to_bytes(2 * size, "big")
        if form == "words":
            calls.append([start, struct.pack("<16Q", *struct.unpack(">16Q", padded))])
        else:
            calls.append([start, padded, len(padded) // (16 * size)])
        expected.append(struct.unpack(f">8{word}", hashlib.new(name, message).digest()))
    found = aarch64.call(buffer_calls.call_each, library, variant.symbol, calls)
    assert [struct.unpack(f"<8{word}", state) for state, _ in found] == expected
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
