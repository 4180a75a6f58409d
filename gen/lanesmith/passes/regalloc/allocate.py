"""Gives every value a register or a stack slot. The order must fit: see the spill pass."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from lanesmith.ir.graph import Home, Kernel, Node, Role
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context, each_block
from lanesmith.passes.regalloc.recolor import settle
from lanesmith.targets.base import victim

_SPARE_REGISTERS = 4  # To trade through. Those further down the list may need saving.


def allocate(kernel: Kernel, context: Context) -> Kernel:
    passed_in: dict[RegClass, list[int]] = {}  # The last registers passed on.

    def allocate_block(nodes: Sequence[Node], context: Context) -> list[Node]:
        last = nodes[-1]
        incoming = passed_in.get(last.shape.reg_class, [])
        homes = _first_free(nodes, context, incoming)
        if last.op.role is not Role.YIELD:
            return _housed(nodes, homes)
        outgoing = _arrange(nodes, context, homes, incoming if context.loop else None)
        passed_in[last.shape.reg_class] = outgoing
        *body, leave = _housed(nodes, homes)
        return [*body, *_copy_into(leave, outgoing, context)]

    return each_block(allocate_block)(kernel, context)


def _register(number: int) -> Home:
    return Home(on_stack=False, number=number)


def _first_free(
    nodes: Sequence[Node], context: Context, incoming: Sequence[int]
) -> dict[Node, Home]:
    last_reader = {arg: node for node in nodes for arg in node.args}
    registers = [_register(number) for number in context.target.registers]
    taken: set[Home] = set()
    homes: dict[Node, Home] = {}
    for node in nodes:
        taken -= {homes[arg] for arg in node.args if last_reader[arg] is node}
        if node.is_result:
            continue
        if overwritten := victim(node):
            homes[node] = homes[overwritten]
        elif node.op.role is Role.BLOCK_PARAM:
            homes[node] = _register(incoming[node.immediate])
        else:
            slots = (Home(on_stack=True, number=number) for number in count())
            choices = registers if node.in_register else slots
            homes[node] = next(home for home in choices if home not in taken)
        taken.add(homes[node])
    return homes


def _arrange(
    nodes: Sequence[Node], context: Context, homes: dict[Node, Home], goal: Sequence[int] | None
) -> list[int]:
    """Change `homes` to suit the block's end, and give the registers that it passes on."""
    values = nodes[-1].args
    carriers = context.target.carriers or context.target.registers
    wanted = {value: carriers if goal is None else (goal[i],) for i, value in enumerate(values)}
    held_in = {node: home.number for node, home in homes.items() if not home.on_stack}
    registers, busy = context.target.registers, {*held_in.values(), *(goal or ())}
    reach = max(map(registers.index, busy)) + 1 + _SPARE_REGISTERS
    held_in = settle(nodes, registers[:reach], held_in, wanted)
    homes.update((node, _register(number)) for node, number in held_in.items())
    if goal is not None:
        return list(goal)
    now = [held_in[value] for value in values]
    spare = (register for register in carriers if register not in now)
    return [r if r in carriers and r not in now[:i] else next(spare) for i, r in enumerate(now)]


def _housed(nodes: Sequence[Node], homes: dict[Node, Home]) -> list[Node]:
    housed: dict[Node, Node] = {}
    for node in nodes:
        args = tuple(housed[arg] for arg in node.args)
        housed[node] = replace(node, args=args, home=homes.get(node))
    return list(housed.values())


def _copy_into(leave: Node, registers: Sequence[int], context: Context) -> list[Node]:
    """The copies that put each value in its register, as if all at once, and then `leave`."""
    values = list(leave.args)
    goals = [_register(number) for number in registers]
    copies: list[Node] = []

    def copy(value: Node, home: Home) -> Node:
        copies.append(Node(context.target.copy, value.shape, (value,), 0, None, leave.label, home))
        return copies[-1]

    while waiting := [i for i, value in enumerate(values) if value.home != goals[i]]:
        needed = {values[i].home for i in waiting}
        if unblocked := [i for i in waiting if goals[i] not in needed]:
            values[unblocked[0]] = copy(values[unblocked[0]], goals[unblocked[0]])
        else:  # Only cycles are left, so a register that is no goal is free.
            spare = next(r for r in context.target.registers if r not in registers)
            values[waiting[0]] = copy(values[waiting[0]], _register(spare))
    return [*copies, leave.with_args(values)]
