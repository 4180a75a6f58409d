"""Gives every value a register or a stack slot. The order must fit: see the spill pass."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from lanesmith.ir.graph import Home, Node, Role
from lanesmith.passes.context import Context
from lanesmith.targets.base import victim


def allocate(nodes: Sequence[Node], context: Context) -> list[Node]:
    last_reader = {arg: node for node in nodes for arg in node.args}
    registers = [Home(on_stack=False, number=number) for number in context.target.registers]
    taken: set[Home | None] = set()
    housed: dict[Node, Node] = {}
    for node in nodes:
        taken -= {housed[arg].home for arg in node.args if last_reader[arg] is node}
        if overwritten := victim(node):
            home = housed[overwritten].home
        elif node.op.role is Role.STORE:
            home = None
        else:
            slots = (Home(on_stack=True, number=number) for number in count())
            home = next(h for h in (registers if node.in_register else slots) if h not in taken)
        taken.add(home)
        housed[node] = replace(node, args=tuple(housed[arg] for arg in node.args), home=home)
    return list(housed.values())
