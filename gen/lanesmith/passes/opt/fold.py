"""Constant folding, identities, shared subexpressions and dead code."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Role, without_dead
from lanesmith.ir.interpreter import evaluate
from lanesmith.passes.context import Context

_TRANSPOSES = (ops.TRANSPOSE_EVEN, ops.TRANSPOSE_ODD)


def fold(nodes: Sequence[Node], _: Context | None = None) -> list[Node]:
    folded: dict[Node, Node] = {}
    known: dict[object, Node] = {}
    for original in nodes:
        node = _simplify(original.with_args(folded[arg] for arg in original.args))
        # An identity may give back an earlier load, which has its own place already.
        key = node if node.buffer else (node.computation, node.args)
        folded[original] = known.setdefault(key, node)
    return without_dead(list(known.values()))


def _simplify(node: Node) -> Node:
    """A constant or one of its arguments where the node equals that; otherwise the node."""
    if node.op.role is not Role.COMPUTE:
        return node
    if all(arg.op is ops.CONSTANT for arg in node.args):
        return _constant(node, evaluate(node, [arg.immediate for arg in node.args]))
    if node.op is ops.VIEW:  # From here on, each user's own shape says what the lanes are.
        return node.args[0]
    if len(node.args) != 2:
        return node
    left, right = node.args
    if node.op in _TRANSPOSES:
        return _cancelled(node, left, right) or node
    if node.op in ops.ASSOCIATIVE and left.op is ops.CONSTANT:
        left, right = right, left
    if left is right and node.op in (ops.XOR, ops.SUB):
        return _constant(node, 0)
    if left is right and node.op in (ops.AND, ops.OR):
        return left
    if right.op is ops.CONSTANT:
        ones = node.shape.mask
        neutral = {ops.ADD: 0, ops.SUB: 0, ops.XOR: 0, ops.OR: 0, ops.AND: ones}
        absorbing = {ops.AND: 0, ops.OR: ones}
        if neutral.get(node.op) == right.immediate:
            return left
        if absorbing.get(node.op) == right.immediate:
            return right
    return node


def _cancelled(outer: Node, even: Node, odd: Node) -> Node | None:
    """Two transposes cancel, even with whole words' bytes swapped between them."""
    swaps_words = even.op is odd.op is ops.SWAP_BYTES and even.shape == odd.shape
    if swaps_words and outer.immediate >= even.shape.bits:
        inner = _transposed_from(outer, even.args[0], odd.args[0])
        return inner and even.with_args([inner])
    return _transposed_from(outer, even, odd)


def _transposed_from(outer: Node, even: Node, odd: Node) -> Node | None:
    same_groups = even.immediate == odd.immediate == outer.immediate
    if (even.op, odd.op) == _TRANSPOSES and same_groups and even.args == odd.args:
        return even.args[_TRANSPOSES.index(outer.op)]
    return None


def _constant(node: Node, value: int) -> Node:
    return replace(node, op=ops.CONSTANT, args=(), immediate=value, indices=())
