"""Slots in the kernel's own stack space, for values that stay there from one block to another.

A spill is different: it lasts for one block, and gets its slot from the allocator.
"""

from lanesmith.ir.graph import LOCALS, Block, Node, Role
from lanesmith.targets.base import Target


def store_slot(value: Node, offset: int, target: Target) -> Node:
    return Node(target.rules_for(value).store, value.shape, (value,), offset, LOCALS, value.label)


def load_slot(value: Node, offset: int, target: Target) -> Node:
    """A load that takes the place of `value`."""
    return Node(target.rules_for(value).load, value.shape, (), offset, LOCALS, value.label)


def slot_of(node: Node) -> int | None:
    """The offset of the slot that it loads or stores."""
    return node.immediate if node.buffer == LOCALS else None


def accessed_slots(block: Block, role: Role) -> set[int]:
    return {n.immediate for n in block.nodes if n.op.role is role and slot_of(n) is not None}


def live_in_slots(block: Block) -> set[int]:
    """Those that it loads before it has stored them."""
    first = {n.immediate: n for n in reversed(block.nodes) if slot_of(n) is not None}
    return {slot for slot, node in first.items() if node.op.role is Role.LOAD}
