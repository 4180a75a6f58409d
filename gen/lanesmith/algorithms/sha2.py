"""The compression function of SHA-256 and SHA-512, after FIPS 180-4."""

from collections.abc import Sequence
from dataclasses import dataclass

from lanesmith.algorithms.roots import fractional_roots
from lanesmith.api import Vector, part, rotr, step

BLOCK_WORDS = 16
STATE_WORDS = 8

Counts = tuple[int, int, int]
Words = Sequence[Vector]


@part("Ch")
def ch(x: Vector, y: Vector, z: Vector) -> Vector:
    return (x & y) ^ (~x & z)


@part("Maj")
def maj(x: Vector, y: Vector, z: Vector) -> Vector:
    return (x & y) ^ (x & z) ^ (y & z)


def big_sigma(name: str, x: Vector, counts: Counts) -> Vector:
    with part(name):
        return rotr(x, counts[0]) ^ rotr(x, counts[1]) ^ rotr(x, counts[2])


def small_sigma(name: str, x: Vector, counts: Counts) -> Vector:
    with part(name):
        return rotr(x, counts[0]) ^ rotr(x, counts[1]) ^ (x >> counts[2])


@dataclass(frozen=True)
class Sha2:
    word_bits: int
    rounds: int
    big_sigma0: Counts
    big_sigma1: Counts
    small_sigma0: Counts
    small_sigma1: Counts

    @property
    def block_bytes(self) -> int:
        return BLOCK_WORDS * self.word_bits // 8

    def compress(self, state: Words, block: Words) -> list[Vector]:
        """Sections 6.2.2 and 6.4.2: the next hash value."""
        return self.compress_each(state, [block])[0]

    def compress_each(self, state: Words, blocks: Sequence[Words]) -> list[list[Vector]]:
        """The blocks take each step in turn, so that one runs while another waits."""
        k = fractional_roots(degree=3, count=self.rounds, bits=self.word_bits)

        schedules = [list(block) for block in blocks]
        for t in range(16, self.rounds):
            with step("w[{}]", t):
                for w in schedules:
                    sigma1 = small_sigma("sigma1", w[t - 2], self.small_sigma1)
                    sigma0 = small_sigma("sigma0", w[t - 15], self.small_sigma0)
                    w.append(sigma1 + w[t - 7] + sigma0 + w[t - 16])

        each = [state for _ in blocks]
        for t in range(self.rounds):
            with step("round {}", t):
                each = [self.round(v, k[t], w[t]) for v, w in zip(each, schedules, strict=True)]

        return [self.next_state(variables, state) for variables in each]

    def round(self, variables: Words, k: int, w: Vector) -> Words:
        a, b, c, d, e, f, g, h = variables
        with part("T1"):
            t1 = h + big_sigma("Sigma1", e, self.big_sigma1) + ch(e, f, g) + k + w
        t2 = big_sigma("Sigma0", a, self.big_sigma0) + maj(a, b, c)
        h, g, f = g, f, e
        with part("e"):
            e = d + t1
        d, c, b = c, b, a
        with part("a"):
            a = t1 + t2
        return a, b, c, d, e, f, g, h

    @staticmethod
    def next_state(variables: Words, state: Words) -> list[Vector]:
        result = []
        for i, variable in enumerate(variables):
            with step("state[{}]", i):
                result.append(variable + state[i])
        return result


# Sections 4.1.2 and 4.1.3.
SHA256 = Sha2(32, 64, (2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10))
SHA512 = Sha2(64, 80, (28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6))
