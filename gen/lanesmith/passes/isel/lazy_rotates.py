"""Lazy rotation: defers the rotates of a block of pure logic into the operands that use them.

Rotation commutes with logic, so a register may hold its value with a rotate still pending. Two
operands with equal pending rotates take a plain instruction, and others take one with a rotated
operand. That adds no instruction, but on some cores only one pipe runs it. A separate rotate costs
an instruction and can spare that pipe several. A local search weighs the two on the
core's model.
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
    rotate: int  # The user wants the source rotated right by this.


def defer_rotates(nodes: Sequence[Node], context: Context) -> list[Node]:
    forms = context.rules.rotated_logic
    rotates = [node for node in nodes if node.op.meaning is ops.ROTR.meaning]
    logic = [node for node in nodes if node.op in forms]
    others = sum(node.op.role is Role.COMPUTE for node in nodes) - len(rotates) - len(logic)
    # Sums have their own use for that pipe.
    if not (forms and rotates) or others > len(logic) // 10:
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
        self.users: list[list[int]] = []
        edges: dict[Node, _Edge] = {}
        for node in nodes:
            if node.op.meaning is ops.ROTR.meaning:
                source, count = edges[node.args[0]]
                edges[node] = _Edge(source, (count + node.immediate) % self.bits)
                continue
            edges[node] = _Edge(len(self.nodes), 0)
            self.inputs.append([edges[arg] for arg in node.args])
            for source in dict.fromkeys(edge.source for edge in self.inputs[-1]):
                self.users[source].append(len(self.nodes))
            self.users.append([])
            self.nodes.append(node)
        self.is_logic = [node.op in forms for node in self.nodes]
        # `x & ~y` with x rotated exists only as its complement, which an xor can undo.
        is_xor = [node.op in forms and _table(node.op) in (0b0110, 0b1001) for node in self.nodes]
        self.may_swap = [
            self.is_logic[i]
            and (
                _table(node.op) == _table(node.op, _RIGHT, _LEFT)
                or all(is_xor[user] for user in self.users[i])
            )
            for i, node in enumerate(self.nodes)
        ]

    def wanted_rotates(self, i: int, pending: Sequence[int]) -> list[int]:
        """How far each input's register is from what node i reads."""
        return [(pending[source] + count) % self.bits for source, count in self.inputs[i]]

    def cost(self, i: int, pending: Sequence[int]) -> tuple[int, int]:
        """The rotates and the rotated operands that node i needs."""
        wanted = self.wanted_rotates(i, pending)
        if not self.is_logic[i]:
            return sum(map(bool, wanted)) + bool(pending[i]), 0
        left, right = wanted
        is_direct = pending[i] == left or (pending[i] == right and self.may_swap[i])
        return not is_direct, left != right

    def candidates(self, i: int, pending: Sequence[int]) -> list[int]:
        """Those that would bring value i in line with one of its neighbours."""
        found = self.wanted_rotates(i, pending) if self.is_logic[i] else [0]
        for user in self.users[i]:
            goals = [0]
            if self.is_logic[user]:
                goals = [pending[user], *self.wanted_rotates(user, pending)]
            count = next(edge.rotate for edge in self.inputs[user] if edge.source == i)
            found += [(goal - count) % self.bits for goal in goals]
        return [count for count in found if count != pending[i]]


def _search(graph: _Graph, context: Context) -> list[int]:
    """How far right each value's register must be rotated to give that value."""
    core, size = context.core, len(graph.nodes)
    timing = core.timing(next(iter(context.rules.rotated_logic.values())).timing_class)
    fixed_slots = context.slots_beside + sum(
        node.op.role is not Role.BLOCK_PARAM for node in graph.nodes
    )
    pipe_cost = _PIPE_MARGIN * core.dispatch_width * timing.occupancy // len(timing.pipes)

    def energy(rotates: int, rotated: int) -> int:
        length = _SLOT * (fixed_slots + rotates)
        return max(length, (length + pipe_cost * rotated) // 2) + _LATENCY_COST * rotated

    pending = [_as_written(graph, i) for i in range(size)]
    costs = [graph.cost(i, pending) for i in range(size)]
    rotates, rotated = map(sum, zip(*costs, strict=True))
    best, best_pending = energy(rotates, rotated), pending[:]
    movable = [
        i for i in range(size) if graph.users[i] and graph.nodes[i].op.role is not Role.BLOCK_PARAM
    ]
    random, moves = Random(0), _MOVES_PER_VALUE * len(movable)
    for left in reversed(range(moves)):
        i = movable[int(random.random() * len(movable))]
        if not (choices := graph.candidates(i, pending)):
            continue
        old, pending[i] = pending[i], choices[int(random.random() * len(choices))]
        changed = {j: graph.cost(j, pending) for j in (i, *graph.users[i])}
        new_rotates = rotates + sum(cost[0] - costs[j][0] for j, cost in changed.items())
        new_rotated = rotated + sum(cost[1] - costs[j][1] for j, cost in changed.items())
        now = energy(new_rotates, new_rotated)
        if now - energy(rotates, rotated) > _FIRST_TOLERANCE * left // moves * random.random():
            pending[i] = old
            continue
        rotates, rotated = new_rotates, new_rotated
        for j, cost in changed.items():
            costs[j] = cost
        if now < best:
            best, best_pending = now, pending[:]
    return best_pending


def _as_written(graph: _Graph, i: int) -> int:
    edges = (edge for user in graph.users[i] for edge in graph.inputs[user])
    wanted = {edge.rotate for edge in edges if edge.source == i}
    is_movable = len(wanted) == 1 and graph.nodes[i].op.role is not Role.BLOCK_PARAM
    return -min(wanted) % graph.bits if is_movable else 0


def _rebuild(
    graph: _Graph, pending: Sequence[int], rotate: Operation, forms: Mapping[Operation, Instruction]
) -> list[Node]:
    by_table = {_table(op): op for op in forms}
    output: list[Node] = []
    values: list[Node] = []
    inverted: list[bool] = []

    def add(node: Node) -> Node:
        output.append(node)
        return node

    def rotated(value: Node, count: int) -> Node:
        count %= graph.bits
        label = replace(value.label, part="rotate")
        return add(Node(rotate, value.shape, (value,), count, label=label)) if count else value

    for i, node in enumerate(graph.nodes):
        args = [values[edge.source] for edge in graph.inputs[i]]
        wanted = graph.wanted_rotates(i, pending)
        if not graph.is_logic[i]:
            result = add(node.with_args(list(map(rotated, args, wanted))))
            values.append(rotated(result, -pending[i]))
            inverted.append(False)
            continue
        first = int(graph.may_swap[i] and wanted[0] != pending[i] == wanted[1])
        sides = (_RIGHT, _LEFT) if first else (_LEFT, _RIGHT)
        flips = (_TABLE.mask * inverted[edge.source] for edge in graph.inputs[i])
        table = _table(node.op, *(side ^ flip for side, flip in zip(sides, flips, strict=True)))
        inverted.append(table not in by_table)
        op = by_table[table ^ _TABLE.mask * inverted[-1]]
        count = (wanted[1 - first] - wanted[first]) % graph.bits
        operands = (args[first], args[1 - first])
        result = add(replace(node, op=forms[op] if count else op, args=operands, immediate=count))
        values.append(rotated(result, wanted[first] - pending[i]))
    return without_dead(output)
