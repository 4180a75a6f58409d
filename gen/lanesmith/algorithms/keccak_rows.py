"""Keccak's rounds written row by row, for a state of 25 words in few registers or in many.

Two rounds make an iteration, so that words in memory go from one set of slots to another and back.
The first and the last round stay outside the loop, where what is constant or unused folds away.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import xor

from lanesmith.algorithms.keccak import (
    PI_SOURCES,
    RHO_OFFSETS,
    ROUND_CONSTANTS,
    ROUNDS,
    WORDS,
    State,
    chi_of,
    iota,
)
from lanesmith.ir.builder import Builder, Word, rotl
from lanesmith.ir.labels import part, step
from lanesmith.ir.lanes import Shape
from lanesmith.ir.ops import ROTR

_COLUMNS = (0, 2, 4, 1, 3)  # In this order, each of theta's sums frees a parity's register.


@dataclass(frozen=True)
class ByRows:
    """One way to write the permutation. A round takes the 25 words, then any carried parities."""

    # Each row's rotations come before the previous row's chi, and the columns' parities end the
    # round and are carried into the next. Then there is other work to do while theta waits for the
    # last row. It takes more values at once than the general registers can afford.
    overlaps: bool
    # Even rounds rotate every word this much further, and odd rounds rotate them back.
    drift: int = 0

    def __call__(self, k: Builder, a: State) -> State:
        shape = a[0].node.shape
        constants = [self._constant(number) for number in range(ROUNDS)]
        table = k.table("round constants", constants[1:-1], bits=64)

        def body(words: Sequence[Word]) -> Sequence[Word]:
            for i in range(2):
                with step("round i+{}", i):
                    words = self._round(words, 1 + i, k.load_broadcast(table, 8 * i, shape))
            return words

        with step("round {}", 0):
            a = self._round(a, 0, constants[0])
        a = k.iterate((ROUNDS - 2) // 2, a, body, advance={table: 16})
        with step("round {}", ROUNDS - 1):
            return self._round(a, ROUNDS - 1, constants[-1])[:WORDS]

    def _constant(self, number: int) -> int:
        drift = 0 if number % 2 else self.drift
        return ROTR.apply(Shape(64, 1), -drift % 64, ROUND_CONSTANTS[number])

    def _round(self, a: State, number: int, constant: Word | int) -> State:
        with part("theta"):
            c = a[WORDS:] or _parities(a)
            d = {x: c[x - 1] ^ rotl(c[(x + 1) % 5], 1) for x in _COLUMNS}
        drift = -self.drift if number % 2 else self.drift

        def rotated_row(y: int) -> list[Word]:
            sources = PI_SOURCES[5 * y : 5 * y + 5]
            with part("theta"):
                row = [a[i] ^ d[i % 5] for i in sources]
            with part("rho"):
                counts = ((RHO_OFFSETS[i] + drift) % 64 for i in sources)
                return list(map(rotl, row, counts))

        result: list[Word] = []
        rows = [rotated_row(0)] if self.overlaps else []
        for y in range(5):
            rows += [rotated_row(len(rows))] if len(rows) < 5 else []
            result += [chi_of(*(rows[y][(x + i) % 5] for i in range(3))) for x in range(5)]
            result = result if y else [*iota(result, constant)]
        return [*result, *_parities(result)] if self.overlaps else result


@part("theta")
def _parities(a: State) -> State:
    return [reduce(xor, a[x:WORDS:5]) for x in range(5)]


IN_GENERAL_REGISTERS = ByRows(overlaps=False)
# Without a rotate instruction, a rotation by whole bytes takes one shuffle where others take three
# instructions. Four of rho's offsets are 4 more than a multiple of 8, and only three are multiples.
IN_16_VECTORS = ByRows(overlaps=True, drift=36)
IN_32_VECTORS = ByRows(overlaps=True)
