"""Our own model of an in-order core: an instruction that waits holds up all that follow it."""

from collections.abc import Sequence
from copy import copy

from lanesmith.cores.issue import InOrderIssue
from lanesmith.passes.sched.dependence_graph import NEVER, DependenceGraph


class InOrderSimulator:
    """A core part of the way through an order. What it has not issued may still change."""

    lookahead = 24  # Instructions within which a change of order has had its whole effect.

    def __init__(self, graph: DependenceGraph) -> None:
        self.graph = graph
        self.cycle = 0  # By which all that was issued is done.
        self.finished = [NEVER] * len(graph.nodes)
        self.stage = InOrderIssue(graph.core)
        self._issued = 0
        self._free_at = [0] * len(graph.core.pipes)

    def fork(self) -> "InOrderSimulator":
        other = copy(self)
        other.finished, other._free_at = self.finished[:], self._free_at[:]
        other.stage = copy(self.stage)
        return other

    def run(self, order: Sequence[int], *, retire: int = NEVER, dispatch: int = NEVER) -> None:
        """Go on until either count of instructions has been issued."""
        for i in order[self._issued : min(retire, dispatch)]:
            self.issue(i, self.earliest(i, self.inputs_ready(i)))

    def inputs_ready(self, i: int) -> int:
        ready, latency = 0, self.graph.latency
        for producer, delay in self.graph.inputs[i]:
            ready = max(ready, self.finished[producer] - latency[producer] + delay)
        return ready

    def earliest(self, i: int, inputs_ready: int) -> int:
        """The cycle in which `i` would issue if it came next."""
        pipe_free = min(map(self._free_at.__getitem__, self.graph.pipes[i]), default=0)
        return self.stage.earliest(self.graph.claims[i], max(inputs_ready, pipe_free))

    def issue(self, i: int, cycle: int) -> None:
        graph = self.graph
        for pipe in graph.pipes[i]:
            if self._free_at[pipe] <= cycle:
                self._free_at[pipe] = cycle + graph.occupancy[i]
                break
        self.stage.take(graph.claims[i], cycle)
        self.finished[i] = cycle + graph.latency[i]
        self.cycle = max(self.cycle, self.finished[i])
        self._issued += 1
