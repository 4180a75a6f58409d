"""Where a loop carries more values than fit, those that it never changes wait on the stack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lanesmith.ir.graph import Block, Kernel, Node, Role, classes_of, walk, without_dead
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.stack_slots import load_slot, store_slot
from lanesmith.targets.base import Target


def spill_invariants(kernel: Kernel, target: Target) -> Kernel:
    blocks = kernel.blocks
    for number, (_, loop) in enumerate(walk(kernel.regions)):
        if loop and (offsets := _offsets(blocks[number], target)):
            blocks[number - 1] = _leaving_without(blocks[number - 1], offsets, target)
            *work, yielding = blocks[number].nodes
            blocks[number] = replace(blocks[number], nodes=[*work, *_shorter(yielding, offsets)])
            for later in range(len(blocks))[number : number + 2]:
                blocks[later] = _entering_without(blocks[later], offsets, target)
    if all(new is old for new, old in zip(blocks, kernel.blocks, strict=True)):
        return kernel
    return kernel.with_blocks(blocks).without_empty()


def _offsets(block: Block, target: Target) -> dict[int, int]:
    """On the stack, by place in the list of carried values."""
    if not block.carries or RegClass.GENERAL in classes_of(block.nodes):
        return {}
    values = block.nodes[-1].args
    if len(values) < len(target.classes[RegClass.VECTOR].registers):
        return {}
    places = (i for i, v in enumerate(values) if (v.op.role, v.immediate) == (Role.BLOCK_PARAM, i))
    return {place: slot * values[place].shape.size for slot, place in enumerate(places)}


def _leaving_without(block: Block, offsets: Mapping[int, int], target: Target) -> Block:
    *work, yielding = block.nodes
    work += (store_slot(yielding.args[place], at, target) for place, at in offsets.items())
    return replace(block, nodes=[*work, *_shorter(yielding, offsets)])


def _entering_without(block: Block, offsets: Mapping[int, int], target: Target) -> Block:
    nodes: dict[Node, Node] = {}
    for node in block.nodes:
        place = node.immediate
        if node.op.role is not Role.BLOCK_PARAM:
            nodes[node] = node.with_args(nodes[arg] for arg in node.args)
        elif place in offsets:
            nodes[node] = load_slot(node, offsets[place], target)
        else:
            nodes[node] = replace(node, immediate=place - sum(each < place for each in offsets))
    ordered = sorted(nodes.values(), key=lambda node: node.op.role is not Role.BLOCK_PARAM)
    return replace(block, nodes=without_dead(ordered))


def _shorter(yielding: Node, offsets: Mapping[int, int]) -> Sequence[Node]:
    kept = [value for place, value in enumerate(yielding.args) if place not in offsets]
    return [yielding.with_args(kept)] if kept else []
