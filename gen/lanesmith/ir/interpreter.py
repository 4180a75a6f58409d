"""Runs a kernel at any stage of the pipeline, so that a pass can be checked by itself."""

from collections.abc import Callable, Mapping, Sequence

from lanesmith.ir.graph import LOCALS, Buffer, Kernel, Node, Role

_Evaluator = Callable[[Node, Sequence[int]], int]


def evaluate(node: Node, args: Sequence[int]) -> int:
    """The value of a node that touches no buffer."""
    if node.op.role is Role.CONSTANT:
        return node.immediate
    return node.op.apply(node.shape, node.immediate, *args)


def run(
    kernel: Kernel,
    memory: Mapping[str, bytearray],
    counts: Mapping[str, int],
    value_of: _Evaluator = evaluate,
) -> None:
    """Change `memory`, keyed by buffer name, as the kernel would.

    Advancing a buffer lasts for one loop. Once nodes have homes, values live in those, so a
    register that is reused too early gives a wrong result here too.
    """
    values: dict[object, int] = {}
    tables = {buffer.name: bytearray(buffer.table or b"") for buffer in kernel.tables()}
    memory = {**memory, **tables, LOCALS.name: bytearray(kernel.size_of(LOCALS))}
    for number, block in enumerate(kernel.blocks):
        loop = block.loop
        following = kernel.blocks[number + 1].loop if block.leads_into_loop else None
        if following and not following.times(counts):
            continue
        iterations = range(loop.times(counts) - loop.ahead if loop else 1)
        if block.drains_loop and (loop := kernel.blocks[number - 1].loop):
            done = loop.times(counts) - loop.ahead
            iterations = range(max(done, 0), done + 1)
        for iteration in iterations:
            moved = {name: iteration * by for name, by in loop.strides.items()} if loop else {}
            _run_once(block.nodes, values, memory, moved, value_of)


def _run_once(
    nodes: Sequence[Node],
    values: dict[object, int],
    memory: Mapping[str, bytearray],
    moved: Mapping[Buffer, int],
    value_of: _Evaluator,
) -> None:
    for node in nodes:
        args = [values[_place(arg)] for arg in node.args]
        if node.op.role is Role.YIELD:
            values.update(((node.shape.is_scalar, i), value) for i, value in enumerate(args))
            continue
        if node.op.role is Role.BLOCK_PARAM:
            if node.home is None:  # Otherwise it must be in its register already.
                values[node] = values[node.shape.is_scalar, node.immediate]
            continue
        if node.buffer is None:
            values[_place(node)] = value_of(node, args)
            continue
        data = memory[node.buffer.name]
        start = node.immediate + moved.get(node.buffer, 0)
        end = start + node.shape.size
        if start < 0 or end > len(data):
            raise IndexError(f"bytes {start} to {end} are outside {node.buffer.name}")
        if node.op.role is Role.STORE:
            data[start:end] = args[0].to_bytes(node.shape.size, "little")
        else:
            values[_place(node)] = int.from_bytes(data[start:end], "little")


def _place(node: Node) -> object:
    return node if node.home is None else (node.shape.is_scalar, node.home)
