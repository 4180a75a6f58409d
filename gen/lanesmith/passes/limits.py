"""Passes that only refuse, each at the first point where a limit is known to be passed."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import LOCALS, Kernel, Node, Role, place_of
from lanesmith.passes.context import Context, context_of, strands
from lanesmith.passes.order import as_written, pressure
from lanesmith.passes.schedule.critical_path import first_order
from lanesmith.passes.spill import spill


def require_frame(kernel: Kernel, context: Context) -> Kernel:
    """Constants, pointers and carried values are settled long before any order is."""
    for block in kernel.blocks:
        for nodes in strands(block):
            _require_carriers(nodes[-1], context_of(nodes, block, context))
    context.target.require_frame(kernel)
    return kernel


def _require_carriers(last: Node, context: Context) -> None:
    """A loop needs one spare register, for values that trade places."""
    most = len(context.target.carriers) or context.registers - 1
    if last.op.role is Role.LEAVE and len(last.args) > most:
        where = place_of(last.args)
        raise LanesmithError(
            f"{where}a loop carries {len(last.args)} values, and the limit is {most}; "
            "keep some in an array"
        )


def foresee_stack(kernel: Kernel, context: Context) -> Kernel:
    """Refuses a block that is far over the limit in every order that a schedule starts from."""
    for block in kernel.blocks:
        for nodes in strands(block):
            inside = context_of(nodes, block, replace(context, spills=True))
            size, most = max(node.shape.size for node in nodes), context.target.stack_bytes
            margin = inside.registers * size  # A schedule moves spills and fills only so far.
            if max(pressure(nodes)) * size + _stack_of(nodes)[0] <= most + margin:
                continue
            need, where = _stack_of(first_order(nodes, inside))
            if need > most + margin and _stack_of(spill(as_written(nodes), inside))[0] > most:
                raise _too_deep(need, where, context)
    return kernel


def require_stack(kernel: Kernel, context: Context) -> Kernel:
    """Once the spills are placed. The frame has the last word, as it also saves registers."""
    for block in kernel.blocks:
        need, where = _stack_of(block.nodes)
        if need > context.target.stack_bytes:
            raise _too_deep(need, where, context)
    return kernel


def _stack_of(nodes: Sequence[Node]) -> tuple[int, list[Node]]:
    """The most bytes that are in use at once, and the spill that reaches them, if any."""
    last_fill = {node.args[0]: node for node in nodes if node.op.role is Role.FILL}
    used = max((n.immediate + n.shape.size for n in nodes if n.buffer == LOCALS), default=0)
    most = used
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
