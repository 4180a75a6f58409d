"""Runs a kernel at any stage of the pipeline, so that a pass can be checked by itself."""

from collections.abc import Mapping, Sequence

from lanesmith.ir.graph import LOCALS, Buffer, Home, Kernel, Node, Role


def run(kernel: Kernel, memory: Mapping[str, bytearray], counts: Mapping[str, int]) -> None:
    """Change `memory`, keyed by buffer name, as the kernel would.

    Advancing a buffer lasts for one loop. Once nodes have homes, values live in those, so a
    register that is reused too early gives a wrong result here too.
    """
    values: dict[Node | Home, int] = {}
    memory = {**memory, LOCALS.name: bytearray(kernel.size_of(LOCALS))}
    for number, block in enumerate(kernel.blocks):
        loop = block.loop
        following = kernel.blocks[number + 1].loop if block.leads_into_loop else None
        if following and not counts[following.count.name]:
            continue
        for iteration in range(counts[loop.count.name] if loop else 1):
            moved = {name: iteration * by for name, by in loop.strides.items()} if loop else {}
            _run_once(block.nodes, values, memory, moved)


def _run_once(
    nodes: Sequence[Node],
    values: dict[Node | Home, int],
    memory: Mapping[str, bytearray],
    moved: Mapping[Buffer, int],
) -> None:
    for node in nodes:
        args = [values[arg.home or arg] for arg in node.args]
        if node.buffer is None:
            values[node.home or node] = evaluate(node, args)
            continue
        data = memory[node.buffer.name]
        start = node.immediate + moved.get(node.buffer, 0)
        end = start + node.shape.size
        if start < 0 or end > len(data):
            raise IndexError(f"bytes {start} to {end} are outside {node.buffer.name}")
        if node.op.role is Role.STORE:
            data[start:end] = args[0].to_bytes(node.shape.size, "little")
        else:
            values[node.home or node] = int.from_bytes(data[start:end], "little")


def evaluate(node: Node, args: Sequence[int]) -> int:
    """The value of a node that touches no buffer."""
    if node.op.role is Role.CONSTANT:
        return node.immediate
    return node.op.apply(node.shape, node.immediate, *args)
