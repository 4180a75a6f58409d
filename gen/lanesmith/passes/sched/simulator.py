"""Our own cycle-by-cycle model of an out-of-order core, which scores an order.

Instructions enter the reorder buffer in order, and issue once their inputs are ready and one of
their pipes is free. Dispatch slots are left out, because they cost the same in every order.

Arm does not document how a core breaks ties. The two rules here are the ones llvm-mca assumes:
older instructions go first, by one place more for each user that waits for them; and pipes go
round robin, as in `arbiter.py`.
"""

from collections.abc import Sequence
from copy import copy

from lanesmith.passes.sched.arbiter import Arbiter
from lanesmith.passes.sched.dependence_graph import NEVER, DependenceGraph
from lanesmith.passes.sched.in_order import InOrderSimulator


def cycles(graph: DependenceGraph, order: Sequence[int] | None = None) -> int:
    """Until the last instruction retires; by default in the graph's own order."""
    simulator = simulator_for(graph)
    size = len(graph.nodes)
    simulator.run(range(size) if order is None else order, retire=size)
    return simulator.cycle


def simulator_for(graph: DependenceGraph) -> "Simulator | InOrderSimulator":
    return InOrderSimulator(graph) if graph.core.in_order else Simulator(graph)


class Simulator:
    """A core part of the way through an order. What it has not dispatched may still change."""

    lookahead = 200  # Instructions within which a change of order has had its whole effect.

    def __init__(self, graph: DependenceGraph) -> None:
        size = len(graph.nodes)
        self.graph = graph
        self.cycle = 0
        self.finished = [NEVER] * size  # The cycle in which each result is ready.
        self._dispatched = self._retired = self._buffered = 0
        self._most_in_a_cycle = graph.core.dispatch_width + graph.occupancy.count(0)
        self._missing = [len(inputs) + 1 for inputs in graph.inputs]  # Dispatch counts as one.
        self._earliest = [0] * size
        self._rank = [0] * size  # Lowest first; a multiple of size, plus the position.
        self._waking: dict[int, list[int]] = {}
        self._ready: list[int] = []
        # Sets of pipes are bit masks.
        self._pipes = [sum(1 << pipe for pipe in pipes) for pipes in graph.pipes]
        self._free = -1
        self._freeing: dict[int, int] = {}  # By cycle.
        self._arbiter = Arbiter.first(self._pipes)

    def fork(self) -> "Simulator":
        other = copy(self)
        other.finished, other._missing = self.finished[:], self._missing[:]
        other._earliest, other._rank = self._earliest[:], self._rank[:]
        other._ready, other._freeing = self._ready[:], dict(self._freeing)
        other._waking = {cycle: woken[:] for cycle, woken in self._waking.items()}
        return other

    def run(  # noqa: C901 - `search` spends its time here, and calls would double that
        self, order: Sequence[int], *, retire: int = NEVER, dispatch: int = NEVER
    ) -> None:
        """Go on until `retire` instructions are done, or until more than `dispatch` might enter."""
        graph, size = self.graph, len(order)
        inputs, outputs = graph.inputs, graph.outputs
        occupancy, latency, pipes = graph.occupancy, graph.latency, self._pipes
        width, buffer_size = graph.core.dispatch_width, graph.core.reorder_buffer
        finished, missing, earliest, rank = self.finished, self._missing, self._earliest, self._rank
        waking, freeing, rank_of = self._waking, self._freeing, rank.__getitem__
        cycle, ready, free, arbiter = self.cycle, self._ready, self._free, self._arbiter
        dispatched, retired, buffered = self._dispatched, self._retired, self._buffered
        last_safe, retire = dispatch - self._most_in_a_cycle, min(retire, size)

        while retired < retire and dispatched <= last_safe:
            # Retire.
            while retired < retire and finished[order[retired]] < cycle:
                buffered -= occupancy[order[retired]]
                retired += 1

            # Issue.
            free |= freeing.pop(cycle, 0)
            if cycle in waking:
                ready += waking.pop(cycle)
            ready.sort(key=rank_of)
            candidates, ready = ready, []
            for i in candidates:
                if not (available := pipes[i] & free):
                    ready.append(i)
                    continue
                pipe, arbiter = arbiter[pipes[i], available]
                free ^= pipe
                until = cycle + occupancy[i]
                freeing[until] = freeing.get(until, 0) | pipe
                finished[i] = cycle + latency[i]
                for user, delay in outputs[i]:
                    if cycle + delay > earliest[user]:
                        earliest[user] = cycle + delay
                    missing[user] -= 1
                    if not missing[user]:
                        waking.setdefault(earliest[user], []).append(user)

            # Dispatch, for the next cycle.
            cycle += 1
            room = width
            while dispatched < size:
                i = order[dispatched]
                parts = occupancy[i]
                if (parts > room and room < width) or (buffered and buffered + parts > buffer_size):
                    break
                room -= parts
                buffered += parts
                rank[i] = dispatched * (size + 1)
                dispatched += 1
                for producer, _ in inputs[i]:
                    rank[producer] -= size
                if not parts:
                    finished[i] = 0
                    continue
                if cycle > earliest[i]:
                    earliest[i] = cycle
                missing[i] -= 1
                if not missing[i]:
                    waking.setdefault(earliest[i], []).append(i)

        self.cycle, self._ready, self._free, self._arbiter = cycle, ready, free, arbiter
        self._dispatched, self._retired, self._buffered = dispatched, retired, buffered
