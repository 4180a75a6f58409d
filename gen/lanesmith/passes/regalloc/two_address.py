"""Picks the input that each two-address instruction overwrites, or copies one.

A value is free once its other users have run, so a few of those are moved up where that is
possible. A copy is the last resort. Later passes keep the order that this sets.
"""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir.graph import Node, Role, uses, without_dead
from lanesmith.passes.context import Context
from lanesmith.passes.order import predecessors
from lanesmith.targets.base import instruction_of

_MAX_MOVED = 8  # Moving more would hold more registers than the copy that it saves.


def tie_operands(nodes: Sequence[Node], context: Context) -> list[Node]:
    users_of = uses(nodes)
    before = predecessors(nodes)
    position = {node: i for i, node in enumerate(nodes)}
    placed: dict[Node, Node] = {}
    output: list[Node] = []

    def place(node: Node, rewritten: Node) -> None:
        placed[node] = rewritten
        output.append(rewritten)

    def renamed(node: Node) -> Node:
        return node.with_args(placed[arg] for arg in node.args)

    def to_free(value: Node, node: Node) -> list[Node] | None:
        """What must move before `node` for it to be the value's last user."""
        moved: set[Node] = set()
        pending = [user for user in users_of[value] if user is not node]
        while pending:
            other = pending.pop()
            if other in placed or other in moved:
                continue
            if instruction_of(other).destructive or len(moved) == _MAX_MOVED:
                return None
            moved.add(other)
            pending += before[other]
        return sorted(moved, key=position.__getitem__)

    for node in nodes:
        if node in placed:
            continue
        if not instruction_of(node).destructive:
            place(node, renamed(node))
            continue
        options = [
            (moved, form)
            for form in _forms(node)
            if (moved := to_free(form.args[0], node)) is not None
        ]
        if options:
            moved, form = min(options, key=lambda option: len(option[0]))
            for other in moved:
                place(other, renamed(other))
            place(node, renamed(form))
        else:
            first, *rest = renamed(node).args
            output.append(_duplicate(first, node, context))
            place(node, node.with_args((output[-1], *rest)))
    return without_dead(output)


def _forms(node: Node) -> list[Node]:
    return [node] + [
        replace(node, op=other, args=tuple(node.args[i] for i in order))
        for other, order in instruction_of(node).commuted_forms
    ]


def _duplicate(value: Node, user: Node, context: Context) -> Node:
    if value.op.role is Role.CONSTANT:
        return replace(value, label=user.label)
    return Node(context.rules.copy, value.shape, (value,), label=user.label)
