"""Cuts a loop's body into stages, and writes the prologue, the steady body and the epilogue.

Each instruction has a time within its iteration, and an iteration begins every `period`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

from lanesmith.ir import ops
from lanesmith.ir.graph import Block, Loop, Node, Role, without_dead
from lanesmith.passes.order import IN_PLACE
from lanesmith.targets.base import Target, marker, victim


def keeps_memory_order(times: Mapping[Node, int], period: int, loop: Loop) -> bool:
    """Whether no access overtakes one of an earlier iteration that may reach the same bytes."""
    accesses = [node for node in times if node.buffer]
    return not any(
        _may_meet(first, second, distance, loop)
        for first, second in product(accesses, repeat=2)
        if Role.STORE in (first.op.role, second.op.role)
        for distance in range(1, (times[first] - times[second]) // period + 1)
    )


def _may_meet(first: Node, second: Node, distance: int, loop: Loop) -> bool:
    if _stride(first, loop) == _stride(second, loop):
        return first.may_overlap(_moved(second, distance, loop))
    return first.may_overlap(replace(second, immediate=first.immediate))  # Unless they are apart.


def _stride(node: Node, loop: Loop) -> int:
    return loop.strides.get(node.buffer, 0) if node.buffer else 0


def _moved(node: Node, iterations: int, loop: Loop) -> Node:
    return replace(node, immediate=node.immediate + iterations * _stride(node, loop))


def with_copies(times: Mapping[Node, int], period: int, target: Target) -> dict[Node, int]:
    """A value that is needed after the next iteration takes its register moves to another."""
    timed: dict[Node, int] = {}
    holder: dict[Node, Node] = {}
    lost_at: dict[Node, int] = {}
    for node in sorted(times, key=times.__getitem__):
        for arg in node.args:
            while arg in times and lost_at[arg] < times[node]:
                holder[arg] = Node(target.copy, arg.shape, (holder[arg],), label=arg.label)
                timed[holder[arg]] = lost_at[arg]
                lost_at[arg] += period
        holder[node] = node.with_args(holder.get(arg, arg) for arg in node.args)
        timed[holder[node]] = times[node]
        overwritten = victim(node)
        lost_at[node] = lost_at[overwritten] if overwritten else times[node] + period
    return timed


class Stages:
    """The times come from `with_copies`. Arguments that have none are held through the loop."""

    def __init__(self, times: Mapping[Node, int], period: int, loop: Loop, target: Target) -> None:
        self.target = target
        self.stage = stage = {node: time // period for node, time in times.items()}
        self.ahead = max(stage.values())
        self.loop = replace(loop, ahead=self.ahead)
        self.order = sorted(times, key=lambda node: (times[node] % period, -stage[node]))
        reads = [(arg, node) for node in times for arg in node.args]
        self.held = list(dict.fromkeys(arg for arg, _ in reads if arg not in times))
        crossing = (arg for arg, node in reads if arg in times and stage[arg] < stage[node])
        self.carried = [*self.held, *dict.fromkeys(crossing)]

    def pipelined(self) -> Loop:
        """The prologue joins the preheader."""
        epilogue = self._epilogue() if self.ahead else None
        hoisted = self.loop.preheader.nodes if self.loop.preheader else ()
        preheader = Block([*hoisted, *self._prologue().nodes])
        return replace(self.loop, preheader=preheader, body=self.body(), epilogue=epilogue)

    def _prologue(self) -> Block:
        values = {(node, 0): node for node in self.held}
        nodes = [*self.held, *self._run(range(self.ahead), range(self.ahead), values)]
        return Block([*nodes, self._leave(values, self.ahead - 1)])

    def body(self) -> Block:
        values = self._enter()
        nodes = [*values.values(), *self._run([self.ahead], range(self.ahead + 1), values)]
        leave = replace(self._leave(values, self.ahead), immediate=IN_PLACE)
        return Block([*nodes, leave])

    def _epilogue(self) -> Block:
        values = self._enter()
        rounds = range(self.ahead, 2 * self.ahead)
        nodes = [*values.values(), *self._run(rounds, range(self.ahead), values)]
        return Block(without_dead(nodes))

    def _run(
        self, rounds: Iterable[int], iterations: range, values: dict[tuple[Node, int], Node]
    ) -> list[Node]:
        """In round r, stage s works on iteration r - s, counted from where the pointers are."""
        nodes = []
        for number, node in product(rounds, self.order):
            if (iteration := number - self.stage[node]) in iterations:
                args = (values[arg, iteration if arg in self.stage else 0] for arg in node.args)
                values[node, iteration] = _moved(node, iteration, self.loop).with_args(args)
                nodes.append(values[node, iteration])
        return nodes

    def _made_in(self, number: int) -> list[tuple[Node, int]]:
        return [(n, number - self.stage[n] if n in self.stage else 0) for n in self.carried]

    def _enter(self) -> dict[tuple[Node, int], Node]:
        keys = enumerate(self._made_in(self.ahead - 1))
        return {key: marker(self.target, ops.BLOCK_PARAM, key[0], (), place) for place, key in keys}

    def _leave(self, values: Mapping[tuple[Node, int], Node], number: int) -> Node:
        args = [values[key] for key in self._made_in(number)]
        return marker(self.target, ops.YIELD, args[0], args, 0)
