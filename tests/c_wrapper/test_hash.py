"""Four-way hashing and the public kernel names, against hashlib."""

import hashlib
import random
import struct

import pytest

from c_wrapper.backends import X86_64, needs_bochs
from support.library import FILLER, Code, Null

INITIAL_WORDS = [
    *(0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A),
    *(0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19),
]
INITIAL_STATE = [[word] * 4 for word in INITIAL_WORDS]


@pytest.fixture(scope="module", params=["host", "aarch64", *X86_64])
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def lib(builds, backend):
    return builds[backend].load_exactly()


def four_messages(length):
    generator = random.Random(length)
    return [generator.randbytes(length) for _ in range(4)]


def digests(messages):
    return b"".join(hashlib.sha256(message).digest() for message in messages)


def padded(message):
    zeros = bytes((55 - len(message)) % 64)
    return message + b"\x80" + zeros + struct.pack(">Q", 8 * len(message))


def state_bytes(state):
    return b"".join(struct.pack(">8I", *lane) for lane in zip(*state, strict=True))


def test_every_length_to_300(lib):
    for length in range(301):
        messages = four_messages(length)
        assert lib.sha256x4(messages) == (Code.OK, digests(messages)), length


@pytest.mark.parametrize("length", [2039, 65536, 1_000_003])
def test_long_messages(backend, lib, length):
    messages = four_messages(length % 100_000 if needs_bochs(backend) else length)
    assert lib.sha256x4(messages) == (Code.OK, digests(messages))


def test_any_alignment(lib):
    messages = four_messages(200)
    for first in range(16):
        offsets = [(first + 5 * lane) % 16 for lane in range(4)]
        assert lib.sha256x4(messages, offsets) == (Code.OK, digests(messages)), offsets


def test_output_may_overlap_the_input(lib):
    messages = four_messages(70)
    assert lib.sha256x4_in_place(messages) == (Code.OK, digests(messages))


def test_null_with_length_zero_is_the_empty_message(lib):
    assert lib.sha256x4([Null()] * 4) == lib.sha256x4(Null()) == (Code.OK, digests([b""] * 4))


def test_other_null_pointers_are_refused(lib):
    refused = (Code.NULL_POINTER, FILLER * 128)
    for lane in range(4):
        assert lib.sha256x4([Null(1) if i == lane else b"x" for i in range(4)]) == refused
    assert lib.sha256x4(Null(1)) == refused
    assert lib.sha256x4([b"x"] * 4, out=Null()) == (Code.NULL_POINTER, b"")


def test_words_kernel(lib):
    messages = four_messages(55)
    words = list(zip(*(struct.unpack(">16I", padded(m)) for m in messages), strict=True))
    assert state_bytes(lib.sha256x4_words(INITIAL_STATE, words)) == digests(messages)


def test_blocks_kernel(lib):
    messages = four_messages(150)
    state = lib.sha256x4_blocks(INITIAL_STATE, [padded(message) for message in messages])
    assert state_bytes(state) == digests(messages)
    assert lib.sha256x4_blocks(state, [b""] * 4) == state
