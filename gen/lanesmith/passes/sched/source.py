"""The baseline: the order in which the algorithm was written."""

from collections.abc import Sequence

from lanesmith.ir.graph import Node
from lanesmith.passes.context import Context
from lanesmith.passes.order import as_written


def schedule(nodes: Sequence[Node], _: Context) -> list[Node]:
    return as_written(nodes)
