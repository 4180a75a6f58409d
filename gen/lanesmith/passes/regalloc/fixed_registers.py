"""Serves the instructions that read one argument from a fixed register.

The allocator is not given that register. A value is made in it where no other needs it meanwhile,
and is otherwise copied there just in time.
"""

from bisect import bisect_right
from collections.abc import Sequence

from lanesmith.ir.graph import Node, Role, uses
from lanesmith.passes.context import Context
from lanesmith.targets.base import instruction_of, tied_operand


def fix_registers(nodes: Sequence[Node], context: Context) -> tuple[list[Node], dict[Node, int]]:
    """The new order, and the values whose register is fixed."""
    demands = {node: fixed for node in nodes if (fixed := instruction_of(node).fixed_argument)}
    if not demands:
        return list(nodes), {}
    wanted = {node: node.args[place] for node, (place, _) in demands.items()}
    nodes = _made_late(nodes, wanted)
    direct = _made_in_place(nodes, wanted)
    output: list[Node] = []
    rebuilt: dict[Node, Node] = {}
    fixed_to: dict[Node, int] = {}
    for node in nodes:
        args = [rebuilt[arg] for arg in node.args]
        if node in demands:
            place, register = demands[node]
            if wanted[node] not in direct:
                args[place] = Node(context.rules.copy, node.shape, (args[place],), label=node.label)
                output.append(args[place])
            fixed_to[args[place]] = register
        rebuilt[node] = node.with_args(args)
        output.append(rebuilt[node])
    return output, fixed_to


def _made_late(nodes: Sequence[Node], wanted: dict[Node, Node]) -> list[Node]:
    """Moves a value to its only user, if its own argument can wait in its stead."""
    users_of, overwritten = uses(nodes), set(map(tied_operand, nodes))
    late = {
        value
        for value in wanted.values()
        if len(users_of[value]) == 1
        and value.op.role in (Role.COMPUTE, Role.CONSTANT)
        and len(value.args) <= 1
        and all(arg.in_register and arg not in overwritten for arg in value.args)
    }
    order: list[Node] = []
    for node in (node for node in nodes if node not in late):
        order += [wanted[node], node] if wanted.get(node) in late else [node]
    return order


def _made_in_place(nodes: Sequence[Node], wanted: dict[Node, Node]) -> set[Node]:
    users_of, position = uses(nodes), {node: i for i, node in enumerate(nodes)}
    demanded_at = sorted(map(position.__getitem__, wanted))
    direct: set[Node] = set()
    free_from = 0
    for value in sorted(set(wanted.values()), key=position.__getitem__):
        users = users_of[value]
        start, end = position[value], position[users[-1]]
        meanwhile = demanded_at[bisect_right(demanded_at, start) : bisect_right(demanded_at, end)]
        is_bound = value.is_carry or tied_operand(value) or users[-1].is_carry
        if (
            start >= free_from
            and not is_bound
            and value not in map(tied_operand, users)
            and all(wanted[nodes[i]] is value for i in meanwhile)
        ):
            direct.add(value)
            free_from = end
    return direct
