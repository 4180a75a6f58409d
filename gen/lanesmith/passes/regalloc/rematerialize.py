"""Repeats a load or a constant, to split a long live range where register pressure is high."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from lanesmith.ir.graph import Node, uses, without_dead
from lanesmith.passes.accesses import Stores
from lanesmith.passes.context import Context
from lanesmith.passes.order import CROWDED, is_fetch, on_demand, pressure

_LONG_WAIT = 512  # Instructions. A second load costs a slot.


def rematerialize(nodes: Sequence[Node], context: Context) -> list[Node]:
    visits = _visits(nodes, context.capacity)
    output: list[Node] = []
    current: dict[Node, Node] = {}
    copies: dict[tuple[Node, int], Node] = {}
    stores, position = Stores(nodes), {node: i for i, node in enumerate(nodes)}

    def source(value: Node, user: Node) -> Node:
        visit = visits.get((value, user), 0)
        if not visit or not stores.can_reload(value, position[value], position[user]):
            return current[value]
        if (value, visit) not in copies:
            copies[value, visit] = value.with_args(())
            output.append(copies[value, visit])
        return copies[value, visit]

    for node in nodes:
        current[node] = node.with_args([source(arg, node) for arg in node.args])
        output.append(current[node])
    return without_dead(output)


def _visits(nodes: Sequence[Node], registers: int) -> dict[tuple[Node, Node], int]:
    """For a fetched value and its user: how many long waits come before that user."""
    order = on_demand(nodes)
    position = {node: i for i, node in enumerate(order)}
    crowded_before = [0, *accumulate(used > CROWDED * registers for used in pressure(order))]
    visits: dict[tuple[Node, Node], int] = {}
    for value, users in uses(order).items():
        if not is_fetch(value):
            continue
        visit = 0
        for earlier, later in pairwise(users):
            start, end = position[earlier], position[later]
            if end - start > _LONG_WAIT and crowded_before[end] > crowded_before[start]:
                visit += 1
            visits[value, later] = visit
    return visits
