"""Where a loop carries more values than fit, those that it never changes wait on the stack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lanesmith.ir.graph import LOCALS, Block, Kernel, Node, Role, walk, without_dead
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context
from lanesmith.targets.base import Target


def park(kernel: Kernel, context: Context) -> Kernel:
    blocks, target = kernel.blocks, context.target
    for number, (_, loop) in enumerate(walk(kernel.regions)):
        if loop and (offsets := _offsets(blocks[number], context)):
            blocks[number - 1] = _leaving_without(blocks[number - 1], offsets, target)
            *work, leave = blocks[number].nodes
            blocks[number] = replace(blocks[number], nodes=[*work, *_shorter(leave, offsets)])
            for later in range(len(blocks))[number : number + 2]:
                blocks[later] = _entering_without(blocks[later], offsets, target)
    if all(new is old for new, old in zip(blocks, kernel.blocks, strict=True)):
        return kernel
    return kernel.with_blocks(blocks).without_empty()


def _offsets(block: Block, context: Context) -> dict[int, int]:
    """On the stack, by place in the list of carried values."""
    if not block.carries or any(node.shape.reg_class is RegClass.GENERAL for node in block.nodes):
        return {}
    values = block.nodes[-1].args
    if len(values) < context.registers:
        return {}
    places = (i for i, v in enumerate(values) if (v.op.role, v.immediate) == (Role.BLOCK_PARAM, i))
    return {place: slot * values[place].shape.size for slot, place in enumerate(places)}


def _leaving_without(block: Block, offsets: Mapping[int, int], target: Target) -> Block:
    *work, leave = block.nodes
    for place, offset in offsets.items():
        value = leave.args[place]
        work.append(Node(target.store, value.shape, (value,), offset, LOCALS, value.label))
    return replace(block, nodes=[*work, *_shorter(leave, offsets)])


def _entering_without(block: Block, offsets: Mapping[int, int], target: Target) -> Block:
    nodes: dict[Node, Node] = {}
    for node in block.nodes:
        place = node.immediate
        if node.op.role is not Role.BLOCK_PARAM:
            nodes[node] = node.with_args(nodes[arg] for arg in node.args)
        elif place in offsets:
            nodes[node] = Node(target.load, node.shape, (), offsets[place], LOCALS, node.label)
        else:
            nodes[node] = replace(node, immediate=place - sum(each < place for each in offsets))
    ordered = sorted(nodes.values(), key=lambda node: node.op.role is not Role.BLOCK_PARAM)
    return replace(block, nodes=without_dead(ordered))


def _shorter(leave: Node, offsets: Mapping[int, int]) -> Sequence[Node]:
    kept = [value for place, value in enumerate(leave.args) if place not in offsets]
    return [leave.with_args(kept)] if kept else []
