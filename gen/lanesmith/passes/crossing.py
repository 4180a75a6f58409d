"""Takes a lane from a vector to a general register by way of the stack.

The two partitions of a block then share no value, and only their merging has to keep the order.
"""

from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import LOCALS, Block, Kernel, Node, Role
from lanesmith.ir.lanes import RegClass


def cross_classes(kernel: Kernel) -> Kernel:
    if not any(map(_crosses, kernel.nodes())):
        return kernel
    return kernel.with_blocks(map(_through_slots, kernel.blocks))


def _crosses(node: Node) -> bool:
    return node.op is ops.LANE and node.shape.reg_class is RegClass.GENERAL


def _through_slots(block: Block) -> Block:
    """No slot is used twice, so a store never has to wait for scalar code."""
    sent = {node.args[0] for node in block.nodes if _crosses(node)}
    slots: dict[Node, int] = {}
    rebuilt: dict[Node, Node] = {}
    output: list[Node] = []
    end = 0
    for node in block.nodes:
        if _crosses(node):
            offset = slots[node.args[0]] + node.immediate * node.shape.size
            rebuilt[node] = replace(node, op=ops.LOAD, args=(), immediate=offset, buffer=LOCALS)
        else:
            rebuilt[node] = node.with_args(rebuilt[arg] for arg in node.args)
        output.append(rebuilt[node])
        if node in sent:
            slots[node] = end + -end % node.shape.size
            end = slots[node] + node.shape.size
            output.append(
                Node(ops.STORE, node.shape, (output[-1],), slots[node], LOCALS, node.label)
            )
    return Block(sorted(output, key=lambda node: node.op is not ops.BLOCK_PARAM))


def crossings(block: Block) -> dict[Node, list[Node]]:
    """Each vector store that scalar code reads, and those loads."""
    slots = [node for node in block.nodes if node.buffer == LOCALS]
    loads = [node for node in slots if node.shape.reg_class is RegClass.GENERAL]
    return {
        store: readers
        for store in slots
        if store.op.role is Role.STORE and store.shape.reg_class is RegClass.VECTOR
        if (readers := list(filter(store.may_overlap, loads)))
    }
