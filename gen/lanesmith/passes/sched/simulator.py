"""Our own cycle-by-cycle model of an out-of-order core, which scores an order.

Instructions enter the reorder buffer in order, and issue once their inputs are ready and one of
their pipes is free. Dispatch slots are left out, because they cost the same in every order.

Arm does not document how a core breaks ties. The two rules here are the ones llvm-mca assumes:
older instructions go first, by one place more for each reader that waits for them; and pipes take
turns, where one that was used out of turn misses the next round.
"""

from collections.abc import Sequence
from copy import copy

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
        self._busy = 0
        self._freeing: dict[int, int] = {}  # By cycle.
        # For each choice of pipes: those yet to have their turn, and those to miss the next round.
        self._turns = {pipes: (pipes, 0) for pipes in self._pipes if pipes.bit_count() > 1}

    def fork(self) -> "Simulator":
        other = copy(self)
        other.finished, other._missing = self.finished[:], self._missing[:]
        other._earliest, other._rank = self._earliest[:], self._rank[:]
        other._ready, other._freeing = self._ready[:], dict(self._freeing)
        other._waking = {cycle: woken[:] for cycle, woken in self._waking.items()}
        other._turns = dict(self._turns)
        return other

    def run(self, order: Sequence[int], *, retire: int = NEVER, dispatch: int = NEVER) -> None:
        """Go on until `retire` instructions are done, or until more than `dispatch` might enter."""
        last_safe = dispatch - self._most_in_a_cycle
        retire = min(retire, len(order))
        while self._retired < retire and self._dispatched <= last_safe:
            while self._retired < retire and self.finished[order[self._retired]] < self.cycle:
                self._buffered -= self.graph.occupancy[order[self._retired]]
                self._retired += 1
            self._issue()
            self.cycle += 1
            self._dispatch(order)

    def _dispatch(self, order: Sequence[int]) -> None:
        graph, size = self.graph, len(order)
        room = width = graph.core.dispatch_width
        while self._dispatched < size:
            i = order[self._dispatched]
            parts = graph.occupancy[i]
            too_wide = parts > room and room < width
            if too_wide or (self._buffered and self._buffered + parts > graph.core.reorder_buffer):
                return
            room -= parts
            self._buffered += parts
            self._rank[i] = self._dispatched * (size + 1)
            self._dispatched += 1
            for producer, _ in graph.inputs[i]:
                self._rank[producer] -= size
            if parts:
                self._supply(i, self.cycle)
            else:
                self.finished[i] = 0

    def _supply(self, i: int, cycle: int) -> None:
        if cycle > self._earliest[i]:
            self._earliest[i] = cycle
        self._missing[i] -= 1
        if not self._missing[i]:
            self._waking.setdefault(self._earliest[i], []).append(i)

    def _issue(self) -> None:
        graph, cycle = self.graph, self.cycle
        self._busy &= ~self._freeing.pop(cycle, 0)
        candidates = self._ready + self._waking.pop(cycle, [])
        candidates.sort(key=self._rank.__getitem__)
        self._ready = []
        for i in candidates:
            pipes = self._pipes[i]
            if not pipes & ~self._busy:
                self._ready.append(i)
                continue
            pipe, until = self._take_pipe(pipes), cycle + graph.occupancy[i]
            self._busy |= pipe
            self._freeing[until] = self._freeing.get(until, 0) | pipe
            self.finished[i] = cycle + graph.latency[i]
            for reader, delay in graph.outputs[i]:
                self._supply(reader, cycle + delay)

    def _take_pipe(self, pipes: int) -> int:
        turns, pipe = self._turns, pipes
        if pipes in turns:
            due, missing_next = turns[pipes]
            if not due & ~self._busy:
                due, missing_next = pipes & ~missing_next, 0
            if not due & ~self._busy:
                due = pipes
            pipe = 1 << (due & ~self._busy).bit_length() - 1
            turns[pipes] = (due & 2 * pipe - 1, missing_next)
        for group, (due, missing_next) in turns.items():
            if not pipe & group:
                continue
            if pipe > due:
                turns[group] = (due, missing_next | pipe)
            elif due != pipe:
                turns[group] = (due & ~pipe, missing_next)
            else:
                turns[group] = (group & ~missing_next, 0)
        return pipe
