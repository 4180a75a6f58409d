"""Lowers the products. A whole product comes only from the even 32-bit lanes."""

from collections.abc import Mapping, Sequence
from functools import partial

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Operation, Role
from lanesmith.ir.lanes import Shape
from lanesmith.targets.base import Emit, Rule, Unsupported
from lanesmith.targets.x86_64.permute import Permuter

_BITS = 32
_MOST_NEGATIVE = 1 << _BITS - 1


def rules(permuter: Permuter) -> Mapping[Operation, Rule]:
    return {
        ops.MUL: partial(_low_half, permuter),
        ops.MUL_DOUBLED: partial(_doubled, permuter, False),
        ops.MUL_DOUBLED_ROUNDED: partial(_doubled, permuter, True),
        **{
            op: partial(_whole, permuter, signed, half)
            for signed, halves in ops.MUL_WIDE.items()
            for half, op in enumerate(halves)
        },
    }


def _require_words(node: Node) -> None:
    if node.shape.bits != _BITS:
        raise Unsupported(f"multiply {node.shape.bits}-bit lanes")


def _low_half(permuter: Permuter, emit: Emit, node: Node, args: Sequence[Node]) -> Node:
    _require_words(node)
    return emit(permuter.isa.multiply, *args)


def _whole(
    permuter: Permuter, signed: bool, half: int, emit: Emit, node: Node, args: Sequence[Node]
) -> Node:
    lanes = [half * node.shape.lanes + i // 2 for i in range(2 * node.shape.lanes)]
    factors = (permuter.lanes(emit, node.shape, _BITS, lanes, [arg]) for arg in args)
    return emit(permuter.isa.multiply_even[signed], *factors)


def _doubled(
    permuter: Permuter, rounded: bool, emit: Emit, node: Node, args: Sequence[Node]
) -> Node:
    _require_words(node)
    isa, shape = permuter.isa, node.shape
    wide = Shape(2 * _BITS, shape.lanes // 2)

    def constant(lanes: Shape, value: int) -> Node:
        return emit(isa.moves.constant, immediate=lanes.splat(value), shape=lanes)

    def product(factors: Sequence[Node]) -> Node:
        whole = emit(isa.multiply_even[True], *factors, shape=wide)
        half = constant(wide, _MOST_NEGATIVE >> 1)
        return emit(isa.add[wide.bits], whole, half, shape=wide) if rounded else whole

    odd_lanes = [i | 1 for i in range(shape.lanes)]
    odd = product([permuter.lanes(emit, shape, _BITS, odd_lanes, [arg]) for arg in args])
    halves = (
        emit(isa.shift_right[wide.bits], product(args), immediate=_BITS - 1),
        emit(isa.double[wide.bits], odd),
    )
    by_turns = (i + i % 2 * shape.lanes for i in range(shape.lanes))
    high = permuter.lanes(emit, shape, _BITS, by_turns, halves)
    if not all(map(_may_be_most_negative, args)):
        return high
    # Only the square of that number gives it, where the result must be the largest instead.
    lowered = emit(isa.subtract[_BITS], high, constant(shape, 1))
    capped = emit(isa.least_signed, lowered, constant(shape, _MOST_NEGATIVE - 2))
    return emit(isa.subtract[_BITS], capped, constant(shape, -1))


def _may_be_most_negative(factor: Node) -> bool:
    if factor.op.role is Role.CONSTANT:
        return _MOST_NEGATIVE in Shape(_BITS, factor.shape.size // 4).split(factor.immediate)
    contents = factor.buffer and factor.buffer.parameter.contents
    return not contents or contents[0] != _BITS or _MOST_NEGATIVE in contents[1]
