"""The pattern a person would write: each feeding step woven evenly into an earlier main step."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from lanesmith.ir.graph import Node
from lanesmith.passes.context import Context
from lanesmith.passes.order import feeders, is_fetch, predecessors, pull


def schedule(nodes: Sequence[Node], context: Context) -> list[Node]:
    feeding = feeders(nodes)
    serials = sorted({node.label.serial for node in nodes if node not in feeding})
    turn_of_step = {serial: turn for turn, serial in enumerate(serials)}

    needed_at: dict[Node, int] = {}
    for node in reversed(nodes):
        turn = needed_at[node] if node in feeding else turn_of_step[node.label.serial]
        for arg in node.args:
            needed_at[arg] = min(turn, needed_at.get(arg, turn))

    steps: dict[tuple[int, bool], list[Node]] = defaultdict(list)
    for node in nodes:
        if not is_fetch(node):
            steps[node.label.serial, node in feeding].append(node)

    when: dict[Node, Fraction] = {}
    for (serial, feeds), members in steps.items():
        if feeds:
            turn = min(needed_at[node] for node in members) - context.distance
        else:
            turn = turn_of_step[serial]
        for i, node in enumerate(members):
            when[node] = turn + Fraction(i, len(members))
    return pull(sorted(when, key=when.__getitem__), predecessors(nodes))
