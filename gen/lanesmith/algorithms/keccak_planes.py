"""One Keccak state in five vectors of eight lanes, of which five are used.

After Cabral and López, "Implementation of the SHA-3 family using AVX512 instructions", 2018. Each
vector holds a plane, the five words with one y, so theta and rho work on whole vectors. Pi leaves a
sheet, the words with one x, in each, so chi does too. Twelve shuffles then transpose the state.

Theta is content with any five parallel lines of the 5 x 5 grid but the sheets, and pi takes lines
to lines. So we transpose to the diagonals that three more rounds turn into planes, and those rounds
need no transposing.
"""

from collections.abc import Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from lanesmith.algorithms.keccak import (
    PI_SOURCES,
    RHO_OFFSETS,
    ROUND_CONSTANTS,
    ROUNDS,
    chi_of,
)
from lanesmith.algorithms.keccak_kernels import permutation_of
from lanesmith.ir.builder import Builder, Word, lanes_of, rotl, rotl_each, shuffle, widen
from lanesmith.ir.graph import Buffer, Kernel
from lanesmith.ir.labels import part, step
from lanesmith.ir.lanes import Shape

_LANES = 8
_PLANE = Shape(64, 5)
_CYCLE = 4  # Rounds from planes to planes.

_Line = Sequence[int]  # The numbers of some of the state's words, x + 5y.

_PLANES = [list(range(5 * y, 5 * y + 5)) for y in range(5)]


class _Vector(NamedTuple):
    word: Word
    holds: _Line  # In its first lanes. The others never reach those.


def permutation() -> Kernel:
    return permutation_of(Shape(64, _LANES), 1, _permute)


def _permute(k: Builder, state: Buffer) -> None:
    table = k.table("round constants", ROUND_CONSTANTS, bits=64)

    def body(words: Sequence[Word]) -> list[Word]:
        vectors = list(map(_Vector, words, _PLANES))
        for i in range(_CYCLE):
            with step("round i+{}", i):
                constant = widen(k.load_at(table, 8 * i, Shape(64, 1)), _LANES)
                vectors = _arranged(_round(vectors, constant), _lines_before(_CYCLE - 1 - i))
        return [vector.word for vector in vectors]

    planes = []
    for y in range(5):
        with step("plane {}", y):
            planes.append(widen(k.load_at(state, y * _PLANE.size, _PLANE), _LANES))
    for y, plane in enumerate(k.iterate(ROUNDS // _CYCLE, planes, body, {table: 8 * _CYCLE})):
        with step("plane {}", y):
            k.store_at(state, y * _PLANE.size, lanes_of(plane, 0, _PLANE.lanes))


def _lines_before(rounds: int) -> list[list[int]]:
    """Those that so many rounds turn into planes, each in the order of x."""
    lines = _PLANES
    for _ in range(rounds):
        lines = [sorted((PI_SOURCES[i] for i in line), key=lambda i: i % 5) for line in lines]
    return lines


def _round(vectors: Sequence[_Vector], constant: Word) -> list[_Vector]:
    """Takes lines in the order of x, and gives others in the order of y."""
    with part("theta"):
        parities = _Vector(reduce(xor, (vector.word for vector in vectors)), _PLANES[0])
        left, right = (_picked(_along(_PLANES[0], by), parities).word for by in (-1, 1))
        right = rotl(right, 1)
        words = [vector.word ^ left ^ right for vector in vectors]
    moved = []
    for word, (_, line) in zip(words, vectors, strict=True):
        with part("rho"):
            counts = [RHO_OFFSETS[i] for i in line] + [0] * (_LANES - len(line))
            moved.append(_Vector(rotl_each(word, counts), [PI_SOURCES.index(i) for i in line]))
    result = []
    for line in (sorted(vector.holds) for vector in moved):
        with part("pi"):  # Folding shares the shuffles that several lines ask for.
            operands = [_picked(_along(line, by), *moved).word for by in range(3)]
        word = chi_of(*operands)
        with part("iota"):
            result.append(_Vector(word ^ constant if line[0] == 0 else word, line))
    return result


def _along(line: _Line, by: int) -> _Line:
    """The words that lie so much further along their rows."""
    return [i - i % 5 + (i + by) % 5 for i in line]


@part("rearrange")
def _arranged(vectors: Sequence[_Vector], lines: Sequence[_Line]) -> list[_Vector]:
    if any({*vector.holds} == {*lines[0]} for vector in vectors):
        return [_picked(line, *vectors) for line in lines]
    result = []
    for group in (lines[:4], lines[4:]):  # Two vectors hold eight words of four lines.
        wanted = [i for line in group for i in line]
        halves = _picked(wanted, *vectors[:2]), _picked(wanted, *vectors[2:4])
        for first in range(0, len(group), 2):
            most = _picked(wanted[5 * first : 5 * first + 10], *halves)
            result += [_picked(line, most, vectors[4]) for line in group[first : first + 2]]
    return result


def _picked(wanted: _Line, *vectors: _Vector) -> _Vector:
    """The wanted words that the vectors hold, in that order. One or two of them must hold all."""
    sources = [vector for vector in vectors if not {*wanted}.isdisjoint(vector.holds)]
    places = {
        i: _LANES * number + lane
        for number, source in enumerate(sources)
        for lane, i in enumerate(source.holds)
    }
    found = [i for i in wanted if i in places]
    if found == sources[0].holds:
        return sources[0]
    indices = [*(places[i] for i in found), *range(len(found), _LANES)]
    return _Vector(shuffle(*(source.word for source in sources), indices=indices), found)
