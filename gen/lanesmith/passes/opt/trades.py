"""Spellings that save an instruction but lengthen a chain or hold a register.

Each is offered for a group of like places, and made only if the context lists that group.
"""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Operation, Role, readers, without_dead
from lanesmith.passes.context import Context, Trade
from lanesmith.targets.base import instruction_of

CONSTANTS = Trade("constants")


def trade_at(node: Node) -> Trade:
    """Even and odd steps are apart, because a chain may have the slack for only half of them."""
    if node.op.role is Role.CONSTANT:
        return CONSTANTS
    return Trade(node.label.part, node.label.index % 2)


def offered(nodes: Sequence[Node]) -> list[Trade]:
    return [*sorted({trade_at(node) for node in _added_rotations(nodes)}), CONSTANTS]


def factor_rotations(nodes: Sequence[Node], context: Context) -> list[Node]:
    """Rewrite rotr(x, a) ^ rotr(x, b) as rotr(x ^ rotr(x, b - a), a), where a sum takes it.

    The outer rotation becomes two shifts, which that sum can then absorb.
    """
    sites = _added_rotations(nodes)
    output: list[Node] = []
    rebuilt: dict[Node, Node] = {}

    def make(like: Node, op: Operation, *args: Node, count: int = 0) -> Node:
        output.append(replace(like, op=op, args=args, immediate=count))
        return output[-1]

    for node in nodes:
        if node not in sites or trade_at(node) not in context.trades:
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
    read_by = readers(nodes)
    found: dict[Node, list[Node]] = {}
    for node in nodes:
        if node.op is ops.ROTR:
            found[node] = [node]
        elif node.op is ops.XOR and all(a in found and len(read_by[a]) == 1 for a in node.args):
            rotations = [rotation for arg in node.args for rotation in found[arg]]
            one_word = {(each.args, each.shape) for each in rotations} == {
                (rotations[0].args, node.shape)
            }
            if one_word and len({rotation.immediate for rotation in rotations}) == len(rotations):
                found[node] = rotations
    return {
        node: rotations
        for node, rotations in found.items()
        if [(reader.op, reader.shape) for reader in read_by[node]] == [(ops.ADD, node.shape)]
    }


def _reads_constant_lane(node: Node) -> bool:
    return instruction_of(node).reads_lane and node.args[-1].op.role is Role.CONSTANT


def pack_constants(nodes: Sequence[Node], _: Context) -> list[Node]:
    """Share one register among the constants that instructions read by lane."""
    by_lane = list(filter(_reads_constant_lane, nodes))
    if not by_lane:
        return list(nodes)
    shape = by_lane[0].shape
    first_use: dict[int, Node] = {}
    for node in by_lane:
        first_use.setdefault(node.args[-1].immediate & shape.lane_mask, node.args[-1])
    values = list(first_use)
    places: dict[int, tuple[Node, int]] = {}
    for first in range(0, len(values), shape.lanes):
        group = values[first : first + shape.lanes]
        pack = replace(first_use[group[0]], immediate=shape.join(group))
        places.update((value, (pack, lane)) for lane, value in enumerate(group))

    rebuilt: dict[Node, Node] = {}
    for node in nodes:
        args = [rebuilt[arg] for arg in node.args]
        if _reads_constant_lane(node):
            pack, lane = places[args[-1].immediate & shape.lane_mask]
            rebuilt.setdefault(pack, pack)
            rebuilt[node] = replace(node, args=(*args[:-1], pack), immediate=lane)
        else:
            rebuilt[node] = node.with_args(args)
    return without_dead(list(rebuilt.values()))
