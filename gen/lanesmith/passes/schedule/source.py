"""The baseline: the order in which the algorithm was written."""

from collections.abc import Sequence

from lanesmith.ir.graph import Node
from lanesmith.passes.context import Context
from lanesmith.passes.order import is_fetch, predecessors, pull


def schedule(nodes: Sequence[Node], _: Context) -> list[Node]:
    # As anyone would, load a value where it is first used, not where it was named.
    return pull((node for node in nodes if not is_fetch(node)), predecessors(nodes))
