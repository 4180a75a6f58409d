"""Recolors registers so that the values a block passes on are made where they must end up.

Two registers may swap everything that follows a point at which both are free. Enough such swaps
reach almost any arrangement, and each value that they place saves a copy.
"""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from random import Random

from lanesmith.ir.graph import Node, Role
from lanesmith.passes.context import Context, PartitionPass
from lanesmith.passes.order import pressure
from lanesmith.targets.base import tied_operand

_TRIES_PER_VALUE = 8000
_CHANCE_OF_A_STEP_BACK = {1: 0.003, 2: 0.0}  # By how many values it puts astray.


def reserving_scratch(schedule: PartitionPass) -> PartitionPass:
    """Keeps one register from the scheduler of a loop that carries values, for swaps."""

    def run(nodes: Sequence[Node], context: Context) -> Sequence[Node]:
        if context.loop and nodes[-1].is_carry and max(pressure(nodes)) < context.capacity:
            context = replace(context, registers=context.registers[:-1])
        return schedule(nodes, context)

    return run


def recolor(
    nodes: Sequence[Node],
    registers: Sequence[int],
    colors: Mapping[Node, int],
    wanted: Mapping[Node, Collection[int]],
) -> dict[Node, int]:
    """Each value's new register. The last node passes on those that are `wanted` somewhere."""
    tracks, random = _Tracks(nodes, registers, colors), Random(0)

    def is_astray(value: Node, register: int) -> bool:
        return value in wanted and register not in wanted[value]

    astray = fewest = sum(is_astray(value, colors[value]) for value in wanted)
    best = dict(colors)
    for _ in range(_TRIES_PER_VALUE * len(wanted)):
        if not fewest:
            break
        # Only `Random.random` gives the same stream in every Python.
        one, other = (registers[int(random.random() * len(registers))] for _ in range(2))
        if not (free := tracks.both_free(one, other)):
            continue
        first, second = tracks.last(one), tracks.last(other)
        change = is_astray(first, other) + is_astray(second, one)
        change -= is_astray(first, one) + is_astray(second, other)
        tracks.swap(one, other, _some_member(free, random))
        if change > 0 and random.random() > _CHANCE_OF_A_STEP_BACK[change]:
            # A second swap restores the end, but the registers now meet others on the way.
            tracks.swap(one, other, _some_member(free, random))
        elif (astray := astray + change) < fewest:
            fewest, best = astray, tracks.assignment()
    return best


def _some_member(bits: int, random: Random) -> int:
    start = int(random.random() * bits.bit_length())
    above = bits >> start
    return start + (above & -above).bit_length() - 1


class _Tracks:
    """What each register holds, in order."""

    def __init__(
        self, nodes: Sequence[Node], registers: Sequence[int], colors: Mapping[Node, int]
    ) -> None:
        self._nodes = nodes
        self._starts: dict[int, list[int]] = {register: [] for register in registers}
        # Bit i is set if the register holds a value that node i cannot be parted from.
        self._busy = dict.fromkeys(registers, 0)
        end = {arg: i for i, node in enumerate(nodes) for arg in node.args}
        for i, node in enumerate(nodes):
            if node in colors:
                first = (
                    0 if node.op.role is Role.BLOCK_PARAM else i if tied_operand(node) else i + 1
                )
                self._starts[colors[node]].append(i)
                self._busy[colors[node]] |= (1 << end[node]) - (1 << first)
                self._busy[colors[node]] |= (node.op.role is Role.BLOCK_PARAM) << i

    def last(self, register: int) -> Node:
        return self._nodes[self._starts[register][-1] if self._starts[register] else -1]

    def both_free(self, one: int, other: int) -> int:
        """The points, as bits."""
        everywhere = (1 << len(self._nodes) - 1) - 1
        return ~(self._busy[one] | self._busy[other]) & everywhere if one != other else 0

    def swap(self, one: int, other: int, point: int) -> None:
        differing = (self._busy[one] ^ self._busy[other]) >> point << point
        self._busy[one] ^= differing
        self._busy[other] ^= differing
        first, second = self._starts[one], self._starts[other]
        i, j = bisect_left(first, point), bisect_left(second, point)
        first[i:], second[j:] = second[j:], first[i:]

    def assignment(self) -> dict[Node, int]:
        tracks = self._starts.items()
        return {self._nodes[i]: register for register, starts in tracks for i in starts}
