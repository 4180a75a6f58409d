"""Catches a faulty pass by running its output on one random input. A test, not a proof."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Kernel, Node
from lanesmith.ir.interpreter import evaluate, run

_ITERATIONS = 2
_MOST_REMEMBERED = 1 << 16
_MOST_FIXED = 8  # More than a pipelined loop has stages.


def require_same(description: Kernel, results: Mapping[str, Kernel]) -> None:
    """`results` has what each pass gave, in order."""
    check = SelfCheck(description)
    for name, kernel in results.items():
        check.after(name, kernel)


class SelfCheck:
    def __init__(self, description: Kernel) -> None:
        self._counts = {parameter.name: _ITERATIONS for parameter in description.parameters}
        random, extents = Random(0), description.shortened(_MOST_FIXED).reach(self._counts)
        self._input = {buffer.name: random.randbytes(n) for buffer, n in extents.items()}
        # A pass leaves most of the arithmetic as it was.
        self._apply = lru_cache(_MOST_REMEMBERED)(lambda meaning, *inputs: meaning(*inputs))
        self._expected = self._output(description)

    def after(self, name: str, kernel: Kernel) -> None:
        try:
            same = self._output(kernel) == self._expected
        except LookupError:  # A value read before it is made, or an access out of bounds.
            same = False
        if not same:
            raise LanesmithError(
                f'pass "{name}" changed what {kernel.name} computes, so nothing was written; '
                "this is a fault in lanesmith, please report the command"
            )

    def _output(self, kernel: Kernel) -> dict[str, bytearray]:
        memory = {name: bytearray(data) for name, data in self._input.items()}
        run(kernel.shortened(_MOST_FIXED), memory, self._counts, self._evaluate)
        return memory

    def _evaluate(self, node: Node, args: Sequence[int]) -> int:
        if node.op.meaning is None:
            return evaluate(node, args)
        value: int = self._apply(node.op.meaning, node.shape, node.indices or node.immediate, *args)
        return value
