"""A block priced on a core, as the plain lists that the schedulers' inner loops need."""

from collections.abc import Sequence

from lanesmith.cores.model import Core
from lanesmith.ir.graph import Node
from lanesmith.passes.order import predecessors
from lanesmith.targets.base import instruction_of


class Problem:
    """An instruction is known by its position in `nodes`, which is a legal order."""

    def __init__(self, nodes: Sequence[Node], core: Core) -> None:
        self.nodes = nodes
        self.core = core
        index = {node: i for i, node in enumerate(nodes)}
        timings = [core.timing(instruction_of(node).timing_class) for node in nodes]

        self.latency = [timing.latency for timing in timings]
        self.occupancy = [timing.occupancy for timing in timings]
        # The work that only one pipe can do. An instruction's pipes are listed least wanted first.
        demand = dict.fromkeys(core.pipes, 0)
        for timing in timings:
            if len(timing.pipes) == 1:
                demand[timing.pipes[0]] += timing.occupancy
        self.pipes = [
            tuple(core.pipes.index(pipe) for pipe in sorted(timing.pipes, key=demand.__getitem__))
            for timing in timings
        ]

        # (producer, cycles from its issue to this instruction's)
        self.inputs = [
            [(index[arg], _delay(node, slot, core)) for slot, arg in enumerate(node.args)]
            for node in nodes
        ]
        self.outputs: list[list[tuple[int, int]]] = [[] for _ in nodes]
        for i, inputs in enumerate(self.inputs):
            for producer, delay in inputs:
                self.outputs[producer].append((i, delay))
        self.before = [[index[p] for p in needed] for needed in predecessors(nodes).values()]
        self.after: list[list[int]] = [[] for _ in nodes]
        for i, needed in enumerate(self.before):
            for earlier in needed:
                self.after[earlier].append(i)

        self.defines = [int(node.in_register) for node in nodes]
        self.reads = [sorted({index[arg] for arg in n.args if arg.in_register}) for n in nodes]
        self.read_by: list[list[int]] = [[] for _ in nodes]
        for i, values in enumerate(self.reads):
            for value in values:
                self.read_by[value].append(i)

    def heights(self) -> list[int]:
        """Cycles from each instruction's issue to the block's end, with unlimited pipes."""
        height = list(self.latency)
        for i in reversed(range(len(height))):
            for earlier in self.before[i]:
                height[earlier] = max(height[earlier], height[i])
            for producer, delay in self.inputs[i]:
                height[producer] = max(height[producer], height[i] + delay)
        return height


def _delay(reader: Node, slot: int, core: Core) -> int:
    producer, consumer = instruction_of(reader.args[slot]), instruction_of(reader)
    timing = core.timing(producer.timing_class)
    forwarded = (
        slot == 0 and consumer.accumulates and consumer.timing_class == producer.timing_class
    )
    return timing.accumulate_latency if forwarded else timing.latency
