"""Times a loop in the simulator, by writing several iterations out one after another."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from lanesmith.ir.graph import Block, Loop, Node, Role
from lanesmith.ir.lanes import Shape
from lanesmith.passes.context import Context, slots
from lanesmith.passes.sched.dependence_graph import Problem
from lanesmith.passes.sched.simulator import simulator_for

_USUAL_COUNT = 64
_FEWEST_ITERATIONS = 4
_LOOP_CONTROL = 2  # Counting down, and the branch.


class Time(NamedTuple):
    estimate: Fraction  # The larger of the simulated cycles and the core's scaled slot floor.
    simulated: Fraction


def assumed_count(loop: Loop) -> int:
    return loop.count if isinstance(loop.count, int) else _USUAL_COUNT


def loop_time(blocks: Sequence[Block], context: Context) -> Time:
    """Of one loop and the blocks around it. Later iterations go at the pace of those simulated."""
    core, trace = context.core, _Trace()
    ends: list[int] = []
    taken = left_out = 0
    for block in blocks:
        if block.loop is None:
            taken += sum(slots(node, core) for node in trace.add(block.nodes))
            continue
        count = assumed_count(block.loop) - block.loop.ahead
        enough = _FEWEST_ITERATIONS + (4 * core.reorder_buffer) // len(block.nodes)
        nodes = [*block.nodes, *_control(block.loop, context)]
        for _ in range(min(count, enough)):
            added = trace.add(nodes)
            ends.append(len(trace.nodes))
        taken += count * sum(slots(node, core) for node in added)
        left_out = count - len(ends)

    simulator = simulator_for(Problem(trace.nodes, core))
    simulator.run(range(len(trace.nodes)), retire=len(trace.nodes))
    simulated = Fraction(simulator.cycle)
    if left_out:
        # Not the last iteration, which has no later one to compete with.
        first, last = len(ends) // 2 - 1, len(ends) - 2
        start, end = (max(simulator.finished[: ends[i]]) for i in (first, last))
        simulated += Fraction(left_out * (end - start), last - first)
    floor = Fraction(taken, core.dispatch_width) * Fraction(core.floor_factor or 1)
    return Time(max(floor, simulated), simulated)


def _control(loop: Loop, context: Context) -> list[Node]:
    """Stand-ins for what the frame adds to each iteration."""
    if context.target.scalar is None:
        return []
    count = len(loop.strides) + _LOOP_CONTROL
    return [Node(context.target.scalar.copy, Shape(64, 1)) for _ in range(count)]


class _Trace:
    """Straight-line code in which a carried value comes from the instruction that made it."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._passed: list[Node] = []

    def add(self, nodes: Sequence[Node]) -> list[Node]:
        start, made = len(self.nodes), dict[Node, Node]()
        for node in nodes:
            if node.op.role is Role.YIELD:
                self._passed = [made[arg] for arg in node.args]
            elif node.op.role is Role.BLOCK_PARAM and self._passed:
                made[node] = self._passed[node.immediate]
            else:
                made[node] = node.with_args(made[arg] for arg in node.args)
                self.nodes.append(made[node])
        return self.nodes[start:]
