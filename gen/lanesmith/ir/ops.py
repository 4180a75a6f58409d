"""The abstract operations that algorithms are written in."""

import operator
from collections.abc import Callable

from lanesmith.ir.graph import Operation, Role
from lanesmith.ir.lanes import Shape

Meaning = Callable[..., int]


def lanewise(function: Callable[..., int]) -> Meaning:
    return lambda shape, _, *args: shape.each(function, *args)


def bitwise(function: Callable[..., int]) -> Meaning:
    return lambda shape, _, *args: function(*args) & shape.mask


def _shift_left(shape: Shape, count: int, vector: int) -> int:
    return shape.each(lambda x: x << count, vector)


def _shift_right(shape: Shape, count: int, vector: int) -> int:
    return shape.each(lambda x: x >> count, vector)


def _shift_right_signed(shape: Shape, count: int, vector: int) -> int:
    return shape.each(lambda x: shape.signed(x) >> count, vector)


def _doubled_high_half(rounding: int) -> Meaning:
    def meaning(shape: Shape, _: int, left: int, right: int) -> int:
        def lane(x: int, y: int) -> int:
            product = shape.signed(x) * shape.signed(y) + (rounding << shape.bits - 2)
            return min(product >> shape.bits - 1, shape.lane_mask >> 1)

        return shape.each(lane, left, right)

    return meaning


def _wide_product(half: int, *, signed: bool) -> Meaning:
    def meaning(shape: Shape, _: int, left: int, right: int) -> int:
        narrow = Shape(shape.bits // 2, 2 * shape.lanes)
        xs, ys = (map(narrow.signed if signed else int, narrow.split(v)) for v in (left, right))
        return shape.join(list(map(operator.mul, xs, ys))[half * shape.lanes :][: shape.lanes])

    return meaning


def _shuffle(shape: Shape, indices: tuple[int, ...], *args: int) -> int:
    lanes = [lane for arg in args for lane in shape.split(arg)]
    return shape.join(lanes[index] for index in indices)


def _rotate_right(shape: Shape, count: int, vector: int) -> int:
    return shape.each(lambda x: x >> count | x << shape.bits - count, vector)


def _rotate_each_left(shape: Shape, counts: tuple[int, ...], vector: int) -> int:
    return shape.each(lambda x, n: x << n | x >> shape.bits - n, vector, shape.join(counts))


def _pair(shape: Shape, _: int, low: int, high: int) -> int:
    return Shape(4 * shape.size, 2).join((low, high))


def _spread(shape: Shape, bits: int, piece: int) -> int:
    return Shape(bits, 8 * shape.size // bits).splat(piece)


def _swap_bytes(shape: Shape, _: int, vector: int) -> int:
    return shape.each(
        lambda x: int.from_bytes(x.to_bytes(shape.bits // 8, "big"), "little"), vector
    )


def _transpose(parity: int) -> Meaning:
    def meaning(shape: Shape, group_bits: int, first: int, second: int) -> int:
        groups = Shape(group_bits, shape.size * 8 // group_bits)
        pairs = zip(groups.split(first)[parity::2], groups.split(second)[parity::2], strict=True)
        return groups.join(group for pair in pairs for group in pair)

    return meaning


CONSTANT = Operation("constant", Role.CONSTANT)
LOAD = Operation("load", Role.LOAD)
STORE = Operation("store", Role.STORE)
BLOCK_PARAM = Operation("block parameter", Role.BLOCK_PARAM)
YIELD = Operation("yield", Role.YIELD)

ADD = Operation("add", meaning=lanewise(operator.add))
SUB = Operation("subtract", meaning=lanewise(operator.sub))
MUL = Operation("multiply", meaning=lanewise(operator.mul))
AND = Operation("and", meaning=bitwise(operator.and_))
OR = Operation("or", meaning=bitwise(operator.or_))
XOR = Operation("xor", meaning=bitwise(operator.xor))
NOT = Operation("not", meaning=bitwise(operator.invert))

# The immediate is the count, from 1 to one less than the lane's width.
SHL = Operation("shift left", meaning=_shift_left)
SHR = Operation("shift right", meaning=_shift_right)
SAR = Operation("shift right, signed", meaning=_shift_right_signed)
ROTR = Operation("rotate right", meaning=_rotate_right)
# The node's indices give each lane's count, which may be 0.
ROTL_EACH = Operation("rotate each lane by its own count", meaning=_rotate_each_left)

# Of signed lanes: the high half of twice the product, saturated.
MUL_DOUBLED = Operation("multiply high, doubled", meaning=_doubled_high_half(0))
MUL_DOUBLED_ROUNDED = Operation("multiply high, doubled, rounded", meaning=_doubled_high_half(1))
# Unsigned or signed: the whole products of the lower lanes, and of the upper ones.
MUL_WIDE = {
    signed: tuple(
        Operation("multiply wide", meaning=_wide_product(half, signed=signed)) for half in (0, 1)
    )
    for signed in (False, True)
}

VIEW = Operation("view")  # The same bits in another shape.
# The node's indices give, for each lane, its number among the lanes of one or two arguments.
SHUFFLE = Operation("shuffle", meaning=_shuffle)

SWAP_BYTES = Operation("swap bytes", meaning=_swap_bytes)

# The even or the odd groups of two vectors, taken in turn. The immediate is a group's bits.
TRANSPOSE_EVEN = Operation("transpose even", meaning=_transpose(0))
TRANSPOSE_ODD = Operation("transpose odd", meaning=_transpose(1))

# Two equal shapes side by side, and the lanes that start at the one that the immediate names.
PAIR = Operation("pair", meaning=_pair)
LANE = Operation(
    "take a lane", meaning=lambda shape, lane, vector: vector >> lane * shape.bits & shape.mask
)
# Each fills a wider shape: with zeros, or with copies. The immediate is the argument's bits.
WIDEN = Operation("widen a vector", meaning=lambda _, bits, piece: piece & (1 << bits) - 1)
SPREAD = Operation("spread a vector", meaning=_spread)

BITWISE = (AND, OR, XOR, NOT)
ASSOCIATIVE = (ADD, AND, OR, XOR)  # And commutative.
