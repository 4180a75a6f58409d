"""The SHA-256 compression function, after FIPS 180-4."""

from collections.abc import Sequence

from lanesmith.algorithms.roots import fractional_roots
from lanesmith.ir.builder import Builder, Word, rotr
from lanesmith.ir.labels import part, step

WORD_BITS = 32
BLOCK_WORDS = 16
BLOCK_BYTES = 64
STATE_WORDS = 8

K = fractional_roots(degree=3, count=64, bits=WORD_BITS)  # Section 4.2.2.
INITIAL_STATE = fractional_roots(degree=2, count=STATE_WORDS, bits=WORD_BITS)  # Section 5.3.3.


@part("Ch")
def ch(x: Word, y: Word, z: Word) -> Word:
    return (x & y) ^ (~x & z)


@part("Maj")
def maj(x: Word, y: Word, z: Word) -> Word:
    return (x & y) ^ (x & z) ^ (y & z)


@part("Sigma0")
def big_sigma0(x: Word) -> Word:
    return rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22)


@part("Sigma1")
def big_sigma1(x: Word) -> Word:
    return rotr(x, 6) ^ rotr(x, 11) ^ rotr(x, 25)


@part("sigma0")
def small_sigma0(x: Word) -> Word:
    return rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3)


@part("sigma1")
def small_sigma1(x: Word) -> Word:
    return rotr(x, 17) ^ rotr(x, 19) ^ (x >> 10)


def compress(state: Sequence[Word], block: Sequence[Word]) -> list[Word]:
    """Section 6.2.2: the next hash value."""
    w = list(block)
    for t in range(16, 64):
        with step("w[{}]", t):
            w.append(small_sigma1(w[t - 2]) + w[t - 7] + small_sigma0(w[t - 15]) + w[t - 16])

    a, b, c, d, e, f, g, h = state
    for t in range(64):
        with step("round {}", t):
            with part("T1"):
                t1 = h + big_sigma1(e) + ch(e, f, g) + K[t] + w[t]
            t2 = big_sigma0(a) + maj(a, b, c)
            h, g, f = g, f, e
            with part("e"):
                e = d + t1
            d, c, b = c, b, a
            with part("a"):
                a = t1 + t2

    result = []
    for i, variable in enumerate((a, b, c, d, e, f, g, h)):
        with step("state[{}]", i):
            result.append(variable + state[i])
    return result


def finish(k: Builder, state: Sequence[Word], tail: Sequence[Word], length: int) -> list[Word]:
    """Section 5.1.1: pad and compress the last words of a message of `length` bytes in all.

    If the message ends inside a word, that word's remaining bytes must be zero.
    """
    words = [*tail] if length % 4 else [*tail, k.word(0)]
    with step("w[{}]", (len(words) - 1) % BLOCK_WORDS), part("padding"):
        words[-1] += 0x80000000 >> 8 * (length % 4)
    zeros = -(len(words) + 2) % BLOCK_WORDS
    words += [k.word(value) for value in (*[0] * zeros, *divmod(8 * length, 1 << WORD_BITS))]
    for first in range(0, len(words), BLOCK_WORDS):
        state = compress(state, words[first : first + BLOCK_WORDS])
    return list(state)


def digest(k: Builder, message: Sequence[Word], length: int) -> list[Word]:
    """The hash of a whole message of `length` bytes."""
    return finish(k, [k.word(value) for value in INITIAL_STATE], message, length)
