"""Rewrites rotr(x, a) ^ rotr(x, b) as rotr(x ^ rotr(x, b - a), a), where a sum takes it.

The outer rotate becomes two shifts, which that sum can then accumulate.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Operation, uses, without_dead
from lanesmith.passes.context import Context
from lanesmith.passes.rewrites import OptionalRewrite, rewrite_at


def candidates(nodes: Sequence[Node]) -> list[OptionalRewrite]:
    return sorted({rewrite_at(node) for node in _added_rotations(nodes)})


def factor_rotates(
    nodes: Sequence[Node], _: Context, *, enabled: Collection[OptionalRewrite]
) -> list[Node]:
    sites = _added_rotations(nodes)
    output: list[Node] = []
    rebuilt: dict[Node, Node] = {}

    def make(like: Node, op: Operation, *args: Node, count: int = 0) -> Node:
        output.append(replace(like, op=op, args=args, immediate=count))
        return output[-1]

    for node in nodes:
        if node not in sites or rewrite_at(node) not in enabled:
            rebuilt[node] = make(
                node, node.op, *map(rebuilt.__getitem__, node.args), count=node.immediate
            )
            continue
        outer, *inner = sorted(rotation.immediate for rotation in sites[node])
        mixed = word = rebuilt[sites[node][0].args[0]]
        for count in inner:
            mixed = make(node, ops.XOR, mixed, make(node, ops.ROTR, word, count=count - outer))
        right = make(node, ops.SHR, mixed, count=outer)
        left = make(node, ops.SHL, mixed, count=node.shape.bits - outer)
        rebuilt[node] = make(node, ops.ADD, right, left)
    return without_dead(output)


def _added_rotations(nodes: Sequence[Node]) -> dict[Node, list[Node]]:
    """Each xor of different rotations of one word that only a sum reads, and those rotations."""
    users_of = uses(nodes)
    found: dict[Node, list[Node]] = {}
    for node in nodes:
        if node.op is ops.ROTR:
            found[node] = [node]
        elif node.op is ops.XOR and all(a in found and len(users_of[a]) == 1 for a in node.args):
            rotations = [rotation for arg in node.args for rotation in found[arg]]
            one_word = {(each.args, each.shape) for each in rotations} == {
                (rotations[0].args, node.shape)
            }
            if one_word and len({rotation.immediate for rotation in rotations}) == len(rotations):
                found[node] = rotations
    return {
        node: rotations
        for node, rotations in found.items()
        if [(user.op, user.shape) for user in users_of[node]] == [(ops.ADD, node.shape)]
    }
