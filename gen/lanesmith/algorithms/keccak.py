"""The permutation Keccak-f[1600], after FIPS 202 section 3. Word x + 5y is A[x, y]."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import xor

from lanesmith.ir.builder import Builder, Word, rotl
from lanesmith.ir.labels import part, step

WORDS = 25
ROUNDS = 24

State = Sequence[Word]
Permute = Callable[[Builder, State], State]  # All 24 rounds, written in one way or another.


def _rho_offsets() -> list[int]:
    """Algorithm 2."""
    offsets = [0] * WORDS
    x, y = 1, 0
    for t in range(24):
        offsets[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return offsets


def _rc_bits() -> Iterator[int]:
    """Algorithm 5: the shift register of x^8 + x^6 + x^5 + x^4 + 1."""
    register = 1
    while True:
        yield register & 1
        register = register << 1 ^ (0x171 if register & 0x80 else 0)


def _round_constants() -> list[int]:
    """Algorithm 6."""
    bits = _rc_bits()
    return [sum(bit << 2**j - 1 for j, bit in enumerate(islice(bits, 7))) for _ in range(ROUNDS)]


RHO_OFFSETS = _rho_offsets()
ROUND_CONSTANTS = _round_constants()
PI_SOURCES = [(x + 3 * y) % 5 + 5 * x for y in range(5) for x in range(5)]  # Algorithm 3.


@part("theta")
def theta(a: State) -> State:
    c = [reduce(xor, a[x::5]) for x in range(5)]
    d = [c[x - 1] ^ rotl(c[(x + 1) % 5], 1) for x in range(5)]
    return [word ^ d[i % 5] for i, word in enumerate(a)]


@part("rho")
def rho(a: State) -> State:
    return [rotl(word, offset) for word, offset in zip(a, RHO_OFFSETS, strict=True)]


def pi(a: State) -> State:
    return [a[source] for source in PI_SOURCES]


@part("chi")
def chi_of(word: Word, first: Word, second: Word) -> Word:
    """From a word and the next two of its row."""
    return word ^ (~first & second)


def chi(a: State) -> State:
    rows = (a[5 * y : 5 * y + 5] for y in range(5))
    return [chi_of(row[x], row[(x + 1) % 5], row[(x + 2) % 5]) for row in rows for x in range(5)]


@part("iota")
def iota(a: State, constant: Word | int) -> State:
    return [a[0] ^ constant, *a[1:]]


def one_round(a: State, constant: Word | int) -> State:
    return iota(chi(pi(rho(theta(a)))), constant)


def run_rounds(a: State, rounds: range = range(ROUNDS)) -> State:
    for number in rounds:
        with step("round {}", number):
            a = one_round(a, ROUND_CONSTANTS[number])
    return a


def plainly(_: Builder, a: State) -> State:
    return run_rounds(a)
