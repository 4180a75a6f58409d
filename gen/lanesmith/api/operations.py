"""Views, rotations, multiplications and permutations, which have no Python operator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import overload

from lanesmith.api.arrays import Array
from lanesmith.api.types import VectorType, require_type
from lanesmith.errors import LanesmithError
from lanesmith.ir import builder, ops
from lanesmith.ir.arguments import called_as, listed, shown
from lanesmith.ir.builder import Word, require_vector
from lanesmith.ir.lanes import Shape

rotl = called_as("rotl(vector, count)")(builder.rotl)
rotr = called_as("rotr(vector, count)")(builder.rotr)
swap_bytes = called_as("swap_bytes(vector)")(builder.swap_bytes)


@overload
def view(value: Word, as_type: VectorType, /) -> Word: ...
@overload
def view(value: Array, as_type: VectorType, /) -> Array: ...
@called_as("view(vector or array, type)")
def view(value: Word | Array, as_type: VectorType, /) -> Word | Array:
    """The same bits, of a vector or an array, as lanes of another type. It costs nothing."""
    as_type = require_type(as_type)
    if isinstance(value, Array):
        return replace(value, _type=as_type)
    if not isinstance(value, Word):
        raise LanesmithError(f"view takes a vector or an array, not {shown(value)}")
    if value.node.shape != as_type.shape:
        value = value.builder.emit(ops.VIEW, [value], 0, shape=as_type.shape)
    return replace(value, signed=as_type.signed)


@called_as("mul_wide(vector, factor)")
def mul_wide(a: Word, b: Word | int, /) -> tuple[Word, Word]:
    """The whole products of 32-bit lanes: those of lanes 0 and 1, and those of lanes 2 and 3."""
    shape = require_vector(a).node.shape
    if shape.bits != 32:
        raise LanesmithError(f"lanes cannot be wider than 64 bits, so {a!r} has no wide product")
    factors, wide = [a, _factor(a, b)], Shape(2 * shape.bits, shape.lanes // 2)
    low, high = (a.builder.emit(op, factors, 0, shape=wide) for op in ops.MUL_WIDE[a.signed])
    return replace(low, signed=a.signed), replace(high, signed=a.signed)


@called_as("mul_high(vector, factor)")
def mul_high(a: Word, b: Word | int, /) -> Word:
    """floor(a * b / 2^32)."""
    products, (bits, lanes, _) = mul_wide(a, b), a.node.shape
    halves = [view(half, VectorType(bits, lanes, a.signed)) for half in products]
    return shuffle(*halves, lanes=range(1, 2 * lanes, 2))


@called_as("mul_high_doubled(vector, factor, rounded=False)")
def mul_high_doubled(a: Word, b: Word | int, /, *, rounded: bool = False) -> Word:
    """a * b / 2^31, rounded down or to the nearest. -2^31 squared gives 2^31 - 1."""
    if not require_vector(a).signed:
        raise LanesmithError(f"mul_high_doubled takes signed lanes, not {a!r}")
    if not (isinstance(rounded, int) and rounded in (False, True)):
        raise LanesmithError(f"rounded must be True or False, not {shown(rounded)}")
    return a.apply(ops.MUL_DOUBLED_ROUNDED if rounded else ops.MUL_DOUBLED, _factor(a, b))


def _factor(a: Word, b: Word | int) -> Word:
    """A number that wraps into the type keeps a product's low half, but not its high half."""
    factor, bits = a.like(b), a.node.shape.bits
    least = -(1 << bits - 1) if a.signed else 0
    if isinstance(b, int) and not least <= b < least + (1 << bits):
        raise LanesmithError(
            f"a factor of {a!r} must be from {least:,} to {least + (1 << bits) - 1:,} here, "
            f"not {b:,}"
        )
    return factor


@called_as("shuffle(one or two vectors, lanes=(0, 4, 1, 5))")
def shuffle(a: Word, b: Word | None = None, /, *, lanes: Sequence[int]) -> Word:
    """Lane i of the result is lane `lanes[i]` of `a` followed by `b`."""
    if not (isinstance(a, Word) and isinstance(b, Word | int | None)):
        wrong = b if isinstance(a, Word) else a
        raise LanesmithError(f"shuffle takes one or two vectors, not {shown(wrong)}")
    count, others = a.node.shape.lanes, [] if b is None else [b]
    choices = range(count * (1 + len(others)))
    requirement = f"lanes must be {count} numbers from 0 to {choices[-1]}, in a tuple or a list"
    lanes = listed(lanes, count, requirement)
    if len(lanes) != count or not all(isinstance(n, int) and n in choices for n in lanes):
        found = f"over {count} of them" if len(lanes) > count else shown(lanes)
        raise LanesmithError(f"{requirement}, not {found}")
    return a.apply(ops.SHUFFLE, *others, indices=tuple(map(int, lanes)))


@called_as("broadcast(vector, lane)")
def broadcast(a: Word, lane: int, /) -> Word:
    """One lane in every lane. As a factor it costs nothing."""
    count = require_vector(a).node.shape.lanes
    if not (isinstance(lane, int) and 0 <= lane < count):
        raise LanesmithError(
            f"the lane must be a whole number from 0 to {count - 1}, not {shown(lane)}"
        )
    return shuffle(a, lanes=[lane] * count)


@called_as("transpose([vectors])")
def transpose(rows: Sequence[Word], /) -> list[Word]:
    """Lane j of vector i becomes lane i of vector j."""
    requirement = "transpose takes a list of 4 vectors of 4 lanes, or of 2 vectors of 2 lanes"
    rows = listed(rows, 4, requirement)
    # Rows are transposed in pairs, and the second of a pair is an operand like any other.
    are_vectors = rows and all(isinstance(row, Word) for row in rows[::2])
    if not are_vectors or len(rows) != rows[0].node.shape.lanes:
        raise LanesmithError(f"{requirement}, not {'over 4' if len(rows) > 4 else shown(rows)}")
    return builder.transpose(rows)
