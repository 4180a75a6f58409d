"""Gives every value a register or a stack slot. The order must fit: see the spill pass."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from lanesmith.ir.graph import Kernel, Location, Node, Role
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context, Machine, each_partition
from lanesmith.passes.regalloc.fixed_registers import fix_registers
from lanesmith.passes.regalloc.memory_operands import with_operands_in_place
from lanesmith.passes.regalloc.recolor import recolor
from lanesmith.targets.base import tied_operand

_SPARE_REGISTERS = 4  # For swaps. Those further down the list may need saving.


def allocate(kernel: Kernel, machine: Machine) -> Kernel:
    passed_in: dict[RegClass, list[int]] = {}  # The last registers passed on.

    def allocate_partition(nodes: Sequence[Node], context: Context) -> list[Node]:
        nodes, fixed = fix_registers(nodes, context)
        nodes = with_operands_in_place(nodes)
        last = nodes[-1]
        incoming = passed_in.get(last.shape.reg_class, [])
        locations = _first_free(nodes, context, incoming, fixed)
        if last.op.role is not Role.YIELD:
            return _located(nodes, locations)
        outgoing = _arrange(nodes, context, locations, incoming if context.loop else None)
        passed_in[last.shape.reg_class] = outgoing
        *body, yielding = _located(nodes, locations)
        return [*body, *_copy_into(yielding, outgoing, context)]

    return each_partition(allocate_partition, machine)(kernel)


def _register(number: int) -> Location:
    return Location(on_stack=False, number=number)


def _first_free(
    nodes: Sequence[Node], context: Context, incoming: Sequence[int], fixed: Mapping[Node, int]
) -> dict[Node, Location]:
    last_user = {arg: node for node in nodes for arg in node.args}
    registers = [_register(number) for number in context.registers]
    taken: set[Location] = set()
    locations: dict[Node, Location] = {}
    for node in nodes:
        taken -= {
            locations[arg] for arg in node.args if last_user[arg] is node and arg in locations
        }
        if node.is_result or node.op.is_operand:
            continue
        if node in fixed:
            locations[node] = _register(fixed[node])
        elif overwritten := tied_operand(node):
            locations[node] = locations[overwritten]
        elif node.op.role is Role.BLOCK_PARAM:
            locations[node] = _register(incoming[node.immediate])
        else:
            slots = (Location(on_stack=True, number=number) for number in count())
            choices = registers if node.in_register else slots
            locations[node] = next(location for location in choices if location not in taken)
        taken.add(locations[node])
    return locations


def _arrange(
    nodes: Sequence[Node],
    context: Context,
    locations: dict[Node, Location],
    goal: Sequence[int] | None,
) -> list[int]:
    """Change `locations` to suit the block's end, and give the registers that it passes on."""
    values = nodes[-1].args
    carriers = context.rules.carriers or context.registers
    wanted = {value: carriers if goal is None else (goal[i],) for i, value in enumerate(values)}
    colors = {
        node: location.number
        for node, location in locations.items()
        if not location.on_stack and location.number in context.registers
    }
    registers, busy = context.registers, {*colors.values(), *(goal or ())}
    reach = max(map(registers.index, busy)) + 1 + _SPARE_REGISTERS
    colors = recolor(nodes, registers[:reach], colors, wanted)
    locations.update((node, _register(number)) for node, number in colors.items())
    if goal is not None:
        return list(goal)
    now = [colors[value] for value in values]
    spare = (register for register in carriers if register not in now)
    return [r if r in carriers and r not in now[:i] else next(spare) for i, r in enumerate(now)]


def _located(nodes: Sequence[Node], locations: dict[Node, Location]) -> list[Node]:
    located: dict[Node, Node] = {}
    for node in nodes:
        args = tuple(located[arg] for arg in node.args)
        located[node] = replace(node, args=args, location=locations.get(node))
    return list(located.values())


def _copy_into(yielding: Node, registers: Sequence[int], context: Context) -> list[Node]:
    """The copies that put each value in its register, as if all at once, and then `yielding`."""
    values = list(yielding.args)
    goals = [_register(number) for number in registers]
    copies: list[Node] = []

    def copy(value: Node, location: Location) -> Node:
        copies.append(
            Node(context.rules.copy, value.shape, (value,), 0, None, yielding.label, location)
        )
        return copies[-1]

    while waiting := [i for i, value in enumerate(values) if value.location != goals[i]]:
        needed = {values[i].location for i in waiting}
        if unblocked := [i for i in waiting if goals[i] not in needed]:
            values[unblocked[0]] = copy(values[unblocked[0]], goals[unblocked[0]])
        else:  # Only cycles are left, so a register that is no goal is free.
            spare = next(r for r in context.registers if r not in registers)
            values[waiting[0]] = copy(values[waiting[0]], _register(spare))
    return [*copies, yielding.with_args(values)]
