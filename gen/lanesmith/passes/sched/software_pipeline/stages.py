"""Cuts a loop's body into stages, and writes the prologue, the steady body and the epilogue.

Each instruction has a time within its iteration, and an iteration begins every `period`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

from lanesmith.ir import ops
from lanesmith.ir.graph import Block, Loop, Node, Role, without_dead
from lanesmith.passes.order import IN_PLACE
from lanesmith.targets.base import ClassRules, tied_operand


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


def with_copies(times: Mapping[Node, int], period: int, rules: ClassRules) -> dict[Node, int]:
    """A value that is needed after the next iteration takes its register moves to another."""
    timed: dict[Node, int] = {}
    latest: dict[Node, Node] = {}
    lost_at: dict[Node, int] = {}
    for node in sorted(times, key=times.__getitem__):
        for arg in node.args:
            while arg in times and lost_at[arg] < times[node]:
                latest[arg] = Node(rules.copy, arg.shape, (latest[arg],), label=arg.label)
                timed[latest[arg]] = lost_at[arg]
                lost_at[arg] += period
        latest[node] = node.with_args(latest.get(arg, arg) for arg in node.args)
        timed[latest[node]] = times[node]
        overwritten = tied_operand(node)
        lost_at[node] = lost_at[overwritten] if overwritten else times[node] + period
    return timed


class Stages:
    """The times come from `with_copies`. Arguments without one are invariants in registers."""

    def __init__(
        self, times: Mapping[Node, int], period: int, loop: Loop, rules: ClassRules
    ) -> None:
        self.rules = rules
        self.stage = stage = {node: time // period for node, time in times.items()}
        self.ahead = max(stage.values())
        self.loop = replace(loop, ahead=self.ahead)
        self.order = sorted(times, key=lambda node: (times[node] % period, -stage[node]))
        reads = [(arg, node) for node in times for arg in node.args]
        self.invariants = list(dict.fromkeys(arg for arg, _ in reads if arg not in times))
        between_stages = (arg for arg, node in reads if arg in times and stage[arg] < stage[node])
        self.carried = [*self.invariants, *dict.fromkeys(between_stages)]

    def pipelined(self) -> Loop:
        """The prologue joins the preheader."""
        epilogue = self._epilogue() if self.ahead else None
        hoisted = self.loop.preheader.nodes if self.loop.preheader else ()
        preheader = Block([*hoisted, *self._prologue().nodes])
        return replace(self.loop, preheader=preheader, body=self.body(), epilogue=epilogue)

    def _prologue(self) -> Block:
        values = {(node, 0): node for node in self.invariants}
        nodes = [*self.invariants, *self._run(range(self.ahead), range(self.ahead), values)]
        return Block([*nodes, self._yield(values, self.ahead - 1)])

    def body(self) -> Block:
        values = self._params()
        nodes = [*values.values(), *self._run([self.ahead], range(self.ahead + 1), values)]
        yielding = replace(self._yield(values, self.ahead), immediate=IN_PLACE)
        return Block([*nodes, yielding])

    def _epilogue(self) -> Block:
        values = self._params()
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

    def _params(self) -> dict[tuple[Node, int], Node]:
        keys = enumerate(self._made_in(self.ahead - 1))
        return {key: self.rules.marker(ops.BLOCK_PARAM, key[0], (), place) for place, key in keys}

    def _yield(self, values: Mapping[tuple[Node, int], Node], number: int) -> Node:
        args = [values[key] for key in self._made_in(number)]
        return self.rules.marker(ops.YIELD, args[0], args, 0)
