"""Picks the input that each two-address instruction overwrites, or copies one.

A value is free once its other users have run, so a few of those are moved up where that is
possible. A copy is the last resort. Later passes keep the order that this sets.
"""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir.graph import Node, Role, uses, without_dead
from lanesmith.passes.context import Context
from lanesmith.passes.order import predecessors
from lanesmith.targets.base import forms_of, instruction_of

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
            for form in forms_of(node)
            if (moved := to_free(form.args[0], node)) is not None
        ]
        if options:
            moved, form = min(options, key=lambda o: (_loses_operand(o[1], context), len(o[0])))
            for other in moved:
                place(other, renamed(other))
            place(node, renamed(form))
        else:
            *copies, form = _sparing(renamed(node), context)
            output += copies
            place(node, form)
    return without_dead(output)


def _loses_operand(form: Node, context: Context) -> bool:
    """Whether it overwrites a value that it could otherwise read from memory."""
    return bool(context.rules.as_operand) and form.args[0].op.is_fetch


def _sparing(node: Node, context: Context) -> list[Node]:
    """Where every argument is needed again: a form that overwrites none, or a copy and its user."""
    if untied := instruction_of(node).untied:
        return [replace(node, op=untied)]
    form = min(forms_of(node), key=lambda form: _loses_operand(form, context))
    copy = _duplicate(form.args[0], node, context)
    return [copy, form.with_args((copy, *form.args[1:]))]


def _duplicate(value: Node, user: Node, context: Context) -> Node:
    if value.op.role is Role.CONSTANT:
        return replace(value, label=user.label)
    return Node(context.rules.copy, value.shape, (value,), label=user.label)
