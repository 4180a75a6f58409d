"""Promotes the stack slots that a loop only reads to registers, as far as registers are free.

It follows pipelining, which takes only loops that carry nothing.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import LOCALS, Block, Kernel, Node, Role, walk, without_dead
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context
from lanesmith.passes.order import CROWDED, as_written, on_demand, pressure, renews_in_place
from lanesmith.targets.base import Target, marker, victim

_SPARE = 1  # For the allocator to trade through.


def hold(kernel: Kernel, context: Context) -> Kernel:
    blocks = kernel.blocks
    for number, (_, loop) in enumerate(walk(kernel.regions)):
        if loop and number and _slots(blocks[number - 1], Role.STORE):
            around = slice(number - 1, number + 2)
            blocks[around] = _holding_most(blocks[around], bool(loop.epilogue), context)
    if all(new is old for new, old in zip(blocks, kernel.blocks, strict=True)):
        return kernel
    return kernel.with_blocks(blocks)


def _holding_most(blocks: Sequence[Block], has_epilogue: bool, context: Context) -> Sequence[Block]:
    """The blocks are a loop, the one before it and, if there is one, the one after it."""
    before, body, *after = blocks
    if any(node.shape.reg_class is RegClass.GENERAL for node in (*before.nodes, *body.nodes)):
        return blocks
    epilogue, later = (after, []) if has_epilogue else ([], after)
    read = {slot for block in (body, *epilogue) for slot in _slots(block, Role.LOAD)}
    # A pipelined loop has some in registers already, which only its prologue loads.
    forwarded = _slots(before, Role.LOAD) & _slots(before, Role.STORE) - read
    slots = sorted(read, reverse=True)  # From the top, so that the frame shrinks.
    # A crowded loop leaves its last registers to the scheduler, unless all the slots fit.
    fewest = len(slots) if _need(body) > CROWDED * context.registers else 1
    count = min(len(slots), context.registers)
    while count or forwarded:
        promoted = _promoted(
            [before, body, *epilogue], later, slots[:count], forwarded, context.target
        )
        excess = _need(promoted[1]) + _SPARE - context.registers if count else 0
        if not context.spills:  # Otherwise one spill outside the loop beats a load in it.
            outside = [promoted[0], *promoted[2:]]
            excess = max(excess, *(_need(block) - context.registers for block in outside))
        if excess <= 0:
            return [*promoted, *later]
        if not count:
            break
        count = count - excess if count - excess >= fewest else 0
    return blocks


def _slots(block: Block, role: Role) -> set[int]:
    return {n.immediate for n in block.nodes if n.buffer == LOCALS and n.op.role is role}


def _need(block: Block) -> int:
    """Registers, in whichever order a schedule starts from."""
    nodes = block.nodes
    orders = [nodes] if renews_in_place(nodes) else [as_written(nodes), on_demand(nodes)]
    return max(max(pressure(order), default=0) for order in orders)


def _promoted(
    blocks: Sequence[Block],
    later: Sequence[Block],
    held: Sequence[int],
    forwarded: Collection[int],
    target: Target,
) -> list[Block]:
    before, body, *epilogue = blocks
    first_place = len(body.nodes[-1].args) if body.carries else 0
    still_stored = {slot for block in later for slot in _incoming(block)}
    nodes, values = _in_registers(before.nodes, {*held, *forwarded}, {}, still_stored, target)
    passed = [values[slot] for slot in held]
    promoted = [replace(before, nodes=_leaving(nodes, passed, target))]
    for block in (body, *epilogue):
        entering = [
            marker(target, ops.BLOCK_PARAM, v, (), first_place + i) for i, v in enumerate(passed)
        ]
        start = sum(node.op.role is Role.BLOCK_PARAM for node in block.nodes)
        given = dict(zip(held, entering, strict=True))
        nodes, _ = _in_registers(block.nodes, held, given, (), target)
        nodes[start:start] = entering
        nodes = _leaving(nodes, entering if block is body else [], target)
        promoted.append(replace(block, nodes=nodes))
    return promoted


def _incoming(block: Block) -> set[int]:
    """The slots that it loads before it has stored them."""
    first = {n.immediate: n for n in reversed(block.nodes) if n.buffer == LOCALS}
    return {slot for slot, node in first.items() if node.op.role is Role.LOAD}


def _in_registers(
    nodes: Sequence[Node],
    slots: Collection[int],
    given: dict[int, Node],
    still_stored: Collection[int],
    target: Target,
) -> tuple[list[Node], dict[int, Node]]:
    """The nodes without their accesses to these slots, and what each slot holds in the end."""
    overwritten = set(map(victim, nodes))
    output: list[Node] = []
    rebuilt: dict[Node, Node] = {}
    values = dict(given)

    def stand_in(value: Node, original: Node) -> Node:
        if original not in overwritten:
            return value
        output.append(Node(target.copy, original.shape, (value,), label=original.label))
        return output[-1]

    for node in nodes:
        slot = node.immediate if node.buffer == LOCALS and node.immediate in slots else None
        if slot in values and node.op.role is Role.LOAD:
            rebuilt[node] = stand_in(values[node.immediate], node)
            continue
        if slot is not None and node.op.role is Role.STORE:
            values[slot] = stand_in(rebuilt[node.args[0]], node.args[0])
            if slot not in still_stored:
                continue
        rebuilt[node] = node.with_args(rebuilt[arg] for arg in node.args)
        output.append(rebuilt[node])
    return output, values


def _leaving(nodes: Sequence[Node], values: Sequence[Node], target: Target) -> list[Node]:
    """With more values passed on."""
    if nodes[-1].op.role is Role.YIELD:
        return without_dead([*nodes[:-1], nodes[-1].with_args((*nodes[-1].args, *values))])
    last = [marker(target, ops.YIELD, values[0], values, 0)] if values else []
    return without_dead([*nodes, *last])
