"""Lets a list scheduler run ahead without ever running out of registers.

The instructions not yet placed, taken in their first order, always fit. An instruction may jump
that queue only if this stays true, so the scheduler cannot reach a dead end.
"""

from lanesmith.passes.order import pressure
from lanesmith.passes.sched.dependence_graph import DependenceGraph


class RegisterBudget:
    def __init__(self, graph: DependenceGraph) -> None:
        self.graph = graph
        self.front = 0  # The first instruction not yet placed.
        self.placed = [False] * len(graph.nodes)
        # Entry i: registers in use once all before i are placed, too.
        self._in_use = [0, *pressure(graph.nodes)]
        self._waiting = [list(users) for users in graph.users_of]

    def _changes(self, group: list[int]) -> list[tuple[int, int, int]]:
        """(start, end, change in registers) from placing a last instruction and its fetches."""
        graph, last = self.graph, group[-1]
        events = [(self.front, sum(graph.defines[i] for i in group))]
        events += [(fetch + 1, -graph.defines[fetch]) for fetch in group[:-1]]
        for value in graph.reads[last]:
            waiting = self._waiting[value]
            if waiting[-1] == last:
                events.append((waiting[-2] + 1 if len(waiting) > 1 else self.front, -1))
        events.sort()
        changes, change = [], 0
        for (start, step), (end, _) in zip(events, [*events[1:], (last + 1, 0)], strict=True):
            change += step
            if change and start < end:
                changes.append((start, end, change))
        return changes

    def allows(self, group: list[int], limit: int) -> bool:
        if self._in_use[self.front] + len(group) - 1 > limit:
            return False
        if max(self._in_use[self.front : group[-1] + 1]) + len(group) <= limit:
            return True  # Even if it frees no register.
        return all(
            change < 0 or max(self._in_use[start:end]) + change <= limit
            for start, end, change in self._changes(group)
        )

    def place(self, i: int) -> None:
        for start, end, change in self._changes([i]) if i != self.front else ():
            self._in_use[start:end] = [used + change for used in self._in_use[start:end]]
        for value in self.graph.reads[i]:
            self._waiting[value].remove(i)
        self.placed[i] = True
        while self.front < len(self.placed) and self.placed[self.front]:
            self.front += 1
