"""Decides where the rotates in a block of pure logic go, for targets with rotated operands.

Rotation commutes with logic, so a register may hold its value turned by any amount. Two operands
that are turned alike take a plain instruction, and others take one with a rotated operand. That is
free in length, but on some cores only one pipe runs it. A rotate of its own costs an instruction
and can spare that pipe several. A local search weighs the two on the core's model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from lanesmith.ir import ops
from lanesmith.ir.graph import Node, Operation, Role, without_dead
from lanesmith.ir.lanes import Shape
from lanesmith.passes.context import Context
from lanesmith.targets.base import Instruction

_MOVES_PER_VALUE = 60
_SLOT = 100  # The search's unit of cost is a hundredth of a dispatch slot.
_PIPE_MARGIN = 115  # Percent. A pipe that is never idle holds the others up.
_LATENCY_COST = 4  # Of a rotated operand, even while its pipe has room.
_FIRST_TOLERANCE = 70

_TABLE = Shape(bits=4, lanes=1)
_LEFT, _RIGHT = 0b1010, 0b1100


class _Edge(NamedTuple):
    source: int
    turn: int  # The reader wants the source rotated right by this.


def place_rotations(nodes: Sequence[Node], context: Context) -> list[Node]:
    forms = context.target.rotated_logic
    rotates = [node for node in nodes if node.op.meaning is ops.ROTR.meaning]
    logic = [node for node in nodes if node.op in forms]
    others = sum(node.op.role is Role.COMPUTE for node in nodes) - len(rotates) - len(logic)
    if not rotates or others > len(logic) // 10:  # Sums have their own use for that pipe.
        return list(nodes)
    graph = _Graph(nodes, forms)
    return _rebuild(graph, _search(graph, context), rotates[0].op, forms)


def _table(op: Operation, left: int = _LEFT, right: int = _RIGHT) -> int:
    return op.apply(_TABLE, 0, left, right)


class _Graph:
    """The block without its rotates, which become marks on its edges."""

    def __init__(self, nodes: Sequence[Node], forms: Mapping[Operation, Instruction]) -> None:
        self.bits = nodes[0].shape.bits
        self.nodes: list[Node] = []
        self.inputs: list[list[_Edge]] = []
        self.readers: list[list[int]] = []
        edges: dict[Node, _Edge] = {}
        for node in nodes:
            if node.op.meaning is ops.ROTR.meaning:
                source, turn = edges[node.args[0]]
                edges[node] = _Edge(source, (turn + node.immediate) % self.bits)
                continue
            edges[node] = _Edge(len(self.nodes), 0)
            self.inputs.append([edges[arg] for arg in node.args])
            for source in dict.fromkeys(edge.source for edge in self.inputs[-1]):
                self.readers[source].append(len(self.nodes))
            self.readers.append([])
            self.nodes.append(node)
        self.is_logic = [node.op in forms for node in self.nodes]
        # `x & ~y` with x rotated exists only as its complement, which an xor can undo.
        is_xor = [node.op in forms and _table(node.op) in (0b0110, 0b1001) for node in self.nodes]
        self.may_swap = [
            self.is_logic[i]
            and (
                _table(node.op) == _table(node.op, _RIGHT, _LEFT)
                or all(is_xor[reader] for reader in self.readers[i])
            )
            for i, node in enumerate(self.nodes)
        ]

    def wanted_turns(self, i: int, turns: Sequence[int]) -> list[int]:
        """How far each input's register is from what node i reads."""
        return [(turns[source] + turn) % self.bits for source, turn in self.inputs[i]]

    def cost(self, i: int, turns: Sequence[int]) -> tuple[int, int]:
        """The rotates and the rotated operands that node i needs."""
        wanted = self.wanted_turns(i, turns)
        if not self.is_logic[i]:
            return sum(map(bool, wanted)) + bool(turns[i]), 0
        left, right = wanted
        is_direct = turns[i] == left or (turns[i] == right and self.may_swap[i])
        return not is_direct, left != right

    def agreeable_turns(self, i: int, turns: Sequence[int]) -> list[int]:
        """Those that would bring value i in line with one of its neighbours."""
        found = self.wanted_turns(i, turns) if self.is_logic[i] else [0]
        for reader in self.readers[i]:
            goals = [0]
            if self.is_logic[reader]:
                goals = [turns[reader], *self.wanted_turns(reader, turns)]
            turn = next(edge.turn for edge in self.inputs[reader] if edge.source == i)
            found += [(goal - turn) % self.bits for goal in goals]
        return [turn for turn in found if turn != turns[i]]


def _search(graph: _Graph, context: Context) -> list[int]:
    """How far right each value's register must be rotated to give that value."""
    core, size = context.core, len(graph.nodes)
    timing = core.timing(next(iter(context.target.rotated_logic.values())).timing_class)
    fixed_slots = context.slots_beside + sum(
        node.op.role is not Role.BLOCK_PARAM for node in graph.nodes
    )
    pipe_cost = _PIPE_MARGIN * core.dispatch_width * timing.occupancy // len(timing.pipes)

    def energy(rotates: int, rotated: int) -> int:
        length = _SLOT * (fixed_slots + rotates)
        return max(length, (length + pipe_cost * rotated) // 2) + _LATENCY_COST * rotated

    turns = [_as_written(graph, i) for i in range(size)]
    costs = [graph.cost(i, turns) for i in range(size)]
    rotates, rotated = map(sum, zip(*costs, strict=True))
    best, best_turns = energy(rotates, rotated), turns[:]
    movable = [
        i
        for i in range(size)
        if graph.readers[i] and graph.nodes[i].op.role is not Role.BLOCK_PARAM
    ]
    random, moves = Random(0), _MOVES_PER_VALUE * len(movable)
    for left in reversed(range(moves)):
        i = movable[int(random.random() * len(movable))]
        if not (choices := graph.agreeable_turns(i, turns)):
            continue
        old, turns[i] = turns[i], choices[int(random.random() * len(choices))]
        changed = {j: graph.cost(j, turns) for j in (i, *graph.readers[i])}
        new_rotates = rotates + sum(cost[0] - costs[j][0] for j, cost in changed.items())
        new_rotated = rotated + sum(cost[1] - costs[j][1] for j, cost in changed.items())
        now = energy(new_rotates, new_rotated)
        if now - energy(rotates, rotated) > _FIRST_TOLERANCE * left // moves * random.random():
            turns[i] = old
            continue
        rotates, rotated = new_rotates, new_rotated
        for j, cost in changed.items():
            costs[j] = cost
        if now < best:
            best, best_turns = now, turns[:]
    return best_turns


def _as_written(graph: _Graph, i: int) -> int:
    edges = (edge for reader in graph.readers[i] for edge in graph.inputs[reader])
    wanted = {edge.turn for edge in edges if edge.source == i}
    is_movable = len(wanted) == 1 and graph.nodes[i].op.role is not Role.BLOCK_PARAM
    return -min(wanted) % graph.bits if is_movable else 0


def _rebuild(
    graph: _Graph, turns: Sequence[int], rotate: Operation, forms: Mapping[Operation, Instruction]
) -> list[Node]:
    by_table = {_table(op): op for op in forms}
    output: list[Node] = []
    held: list[Node] = []
    inverted: list[bool] = []

    def add(node: Node) -> Node:
        output.append(node)
        return node

    def turned(value: Node, count: int) -> Node:
        count %= graph.bits
        label = replace(value.label, part="rotate")
        return add(Node(rotate, value.shape, (value,), count, label=label)) if count else value

    for i, node in enumerate(graph.nodes):
        args = [held[edge.source] for edge in graph.inputs[i]]
        wanted = graph.wanted_turns(i, turns)
        if not graph.is_logic[i]:
            result = add(node.with_args(list(map(turned, args, wanted))))
            held.append(turned(result, -turns[i]))
            inverted.append(False)
            continue
        first = int(graph.may_swap[i] and wanted[0] != turns[i] == wanted[1])
        sides = (_RIGHT, _LEFT) if first else (_LEFT, _RIGHT)
        flips = (_TABLE.mask * inverted[edge.source] for edge in graph.inputs[i])
        table = _table(node.op, *(side ^ flip for side, flip in zip(sides, flips, strict=True)))
        inverted.append(table not in by_table)
        op = by_table[table ^ _TABLE.mask * inverted[-1]]
        count = (wanted[1 - first] - wanted[first]) % graph.bits
        operands = (args[first], args[1 - first])
        result = add(replace(node, op=forms[op] if count else op, args=operands, immediate=count))
        held.append(turned(result, wanted[first] - turns[i]))
    return without_dead(output)
