"""Computes once, before a loop, what does not change in it.

The results get stack slots, which the hold pass turns into registers where there is room.
"""

from dataclasses import replace

from lanesmith.ir.graph import LOCALS, Block, Kernel, Loop, Node, Role, readers, without_dead
from lanesmith.ir.lanes import RegClass
from lanesmith.passes.context import Context
from lanesmith.passes.opt.invariants import invariants

_MOST_BYTES = 3_072  # The rest of the stack is left for spills.


def hoist(kernel: Kernel, context: Context) -> Kernel:
    return kernel.with_loops(lambda loop: _with_preheader(loop, context))


def _with_preheader(loop: Loop, context: Context) -> Loop:
    block = loop.body
    if block.carries:  # A block in between would have no registers to work in.
        return loop
    fixed = invariants(block.nodes, loop)
    read_by = readers(block.nodes)
    before: list[Node] = []
    body: dict[Node, Node] = {}
    offset = 0
    for node in block.nodes:
        if node in fixed:
            before.append(node)
        is_result = node in fixed and not fixed.issuperset(read_by[node])
        if not is_result or node.op.role is not Role.COMPUTE or offset >= _MOST_BYTES:
            body[node] = node.with_args(body[arg] for arg in node.args)
        else:
            target = (
                node.shape.reg_class is RegClass.GENERAL and context.target.scalar
            ) or context.target
            offset += -offset % node.shape.size
            before.append(Node(target.store, node.shape, (node,), offset, LOCALS, node.label))
            body[node] = Node(target.load, node.shape, (), offset, LOCALS, node.label)
            offset += node.shape.size
    if not offset:
        return loop
    preheader = Block(without_dead(before))
    return replace(loop, preheader=preheader, body=Block(without_dead(list(body.values()))))
