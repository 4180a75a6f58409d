"""Passes that only refuse, each at the first point where a limit is known to be passed."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import LOCALS, Kernel, Node, Role, place_of, walk
from lanesmith.passes.context import BlockPass, Context, Pass, context_of, strands
from lanesmith.passes.order import pressure
from lanesmith.passes.regalloc.spill import spill


def require_frame(kernel: Kernel, context: Context) -> Kernel:
    """Constants, pointers and carried values are settled long before any order is."""
    for block, loop in walk(kernel.regions):
        for nodes in strands(block):
            _require_carriers(nodes[-1], context_of(nodes, block, loop, context))
    context.target.require_frame(kernel)
    return kernel


def _require_carriers(last: Node, context: Context) -> None:
    """A loop needs one spare register, for values that trade places."""
    most = len(context.target.carriers) or context.registers - 1
    if last.op.role is Role.YIELD and len(last.args) > most:
        where = place_of(last.args)
        raise LanesmithError(
            f"{where}a loop carries {len(last.args)} values, and the limit is {most}; "
            "keep some in an array"
        )


def foreseeing_spills(first_order: BlockPass) -> Pass:
    """Refuses a block that is far over the limit in the order that the schedule starts from."""

    def run(kernel: Kernel, context: Context) -> Kernel:
        # Pipelining may find an order that needs no spills.
        context = replace(context, spills=context.spills or context.pipeline)
        reserved = kernel.size_of(LOCALS)
        for block, loop in walk(kernel.regions):
            for nodes in strands(block):
                inside = context_of(nodes, block, loop, context)
                size = max(node.shape.size for node in nodes)
                # A schedule moves spills and fills, and `hold` frees slots, only so far.
                most = context.target.stack_bytes + inside.registers * size - reserved
                if max(pressure(nodes)) > (most // size if context.spills else inside.registers):
                    need, where = _spilled(spill(first_order(nodes, inside), inside))
                    if need > most:
                        raise _too_deep(reserved + need, where, context)
        return kernel

    return run


def require_stack(kernel: Kernel, context: Context) -> Kernel:
    """Once the spills are placed. The frame has the last word, as it also saves registers."""
    reserved = kernel.size_of(LOCALS)
    for block in kernel.blocks:
        need, where = _spilled(block.nodes)
        if reserved + need > context.target.stack_bytes:
            raise _too_deep(reserved + need, where, context)
    return kernel


def _spilled(nodes: Sequence[Node]) -> tuple[int, list[Node]]:
    """The most bytes that spills take at once, and the spill that reaches them, if any."""
    last_fill = {node.args[0]: node for node in nodes if node.op.role is Role.FILL}
    most = used = 0
    where: list[Node] = []
    for node in nodes:
        if node in last_fill:
            used += node.shape.size
            most, where = (used, [node]) if used > most else (most, where)
        elif node.op.role is Role.FILL and last_fill[node.args[0]] is node:
            used -= node.shape.size
    return most, where


def _too_deep(need: int, where: Sequence[Node], context: Context) -> LanesmithError:
    return LanesmithError(
        f"{place_of(where)}the kernel needs about {need} bytes of stack and the "
        f"limit is {context.target.stack_bytes}; keep fewer vectors at once, or use a schedule "
        "that spills less"
    )
