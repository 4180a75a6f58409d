"""Whole SHA-2 hashes of messages whose length is known while generating."""

from collections.abc import Sequence

from lanesmith.algorithms.roots import fractional_roots
from lanesmith.algorithms.sha2 import BLOCK_WORDS, SHA256, STATE_WORDS, Sha2
from lanesmith.ir.builder import Builder, Word
from lanesmith.ir.labels import part, step

INITIAL_STATE = fractional_roots(degree=2, count=STATE_WORDS, bits=32)  # FIPS 180-4, 5.3.3.


def padded(k: Builder, tail: Sequence[Word], length: int) -> list[Word]:
    """Section 5.1: the last words of a message of `length` bytes in all, as whole blocks.

    If the message ends inside a word, that word's remaining bytes must be zero.
    """
    bits, size = k.shape.bits, k.shape.bits // 8
    words = [*tail] if length % size else [*tail, k.word(0)]
    with step("w[{}]", (len(words) - 1) % BLOCK_WORDS), part("padding"):
        words[-1] += 1 << bits - 1 - 8 * (length % size)
    zeros = -(len(words) + 2) % BLOCK_WORDS
    return words + [k.word(value) for value in (*[0] * zeros, *divmod(8 * length, 1 << bits))]


def finish(
    k: Builder, state: Sequence[Word], tail: Sequence[Word], length: int, sha: Sha2 = SHA256
) -> list[Word]:
    words = padded(k, tail, length)
    for first in range(0, len(words), BLOCK_WORDS):
        state = sha.compress(state, words[first : first + BLOCK_WORDS])
    return list(state)


def digest(k: Builder, message: Sequence[Word], length: int, sha: Sha2 = SHA256) -> list[Word]:
    """The hash of a whole message of `length` bytes."""
    return finish(k, [k.word(value) for value in INITIAL_STATE], message, length, sha)
