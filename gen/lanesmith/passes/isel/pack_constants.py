"""Shares one register among the constants that instructions read by lane."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir.graph import Node, Role, without_dead
from lanesmith.passes.context import Context
from lanesmith.targets.base import instruction_of


def _reads_constant_lane(node: Node) -> bool:
    return instruction_of(node).reads_lane and node.args[-1].op.role is Role.CONSTANT


def pack_constants(nodes: Sequence[Node], _: Context) -> list[Node]:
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
