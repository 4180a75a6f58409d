"""The `interleaved` schedule: each feeding step is spread through an earlier main step."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from lanesmith.ir.graph import Node
from lanesmith.passes.context import Context
from lanesmith.passes.order import feeders, is_fetch, predecessors, pull


def schedule(nodes: Sequence[Node], _: Context, *, distance: int) -> list[Node]:
    feeding = feeders(nodes)
    serials = sorted({node.label.serial for node in nodes if node not in feeding})
    rank_of_step = {serial: rank for rank, serial in enumerate(serials)}

    needed_at: dict[Node, int] = {}
    for node in reversed(nodes):
        rank = needed_at[node] if node in feeding else rank_of_step[node.label.serial]
        for arg in node.args:
            needed_at[arg] = min(rank, needed_at.get(arg, rank))

    steps: dict[tuple[int, bool], list[Node]] = defaultdict(list)
    for node in nodes:
        if not is_fetch(node):
            steps[node.label.serial, node in feeding].append(node)

    when: dict[Node, Fraction] = {}
    for (serial, feeds), members in steps.items():
        if feeds:
            rank = min(needed_at[node] for node in members) - distance
        else:
            rank = rank_of_step[serial]
        for i, node in enumerate(members):
            when[node] = rank + Fraction(i, len(members))
    return pull(sorted(when, key=when.__getitem__), predecessors(nodes))
