"""Runs an algorithm's description on terms, as it was written, before any pass."""

import operator
from collections.abc import Callable, Mapping, Sequence

from lanesmith.check.memory import Memory
from lanesmith.check.terms import Pool, Term, join, regroup
from lanesmith.ir import ops
from lanesmith.ir.graph import Block, Buffer, Node, Operation, Role
from lanesmith.ir.labels import Label

Lanes = Sequence[Term]
_Meaning = Callable[..., Lanes]  # (immediate, *arguments)


def _lanewise(function: Callable[..., Term]) -> _Meaning:
    return lambda _, *args: list(map(function, *args))


def _counted(function: Callable[[Term, int], Term]) -> _Meaning:
    return lambda count, lanes: [function(lane, count) for lane in lanes]


def _weave(parity: int) -> _Meaning:
    def meaning(bits: int, first: Lanes, second: Lanes) -> Lanes:
        pairs = zip(regroup(first, bits)[parity::2], regroup(second, bits)[parity::2], strict=True)
        return regroup([group for pair in pairs for group in pair], first[0].width)

    return meaning


MEANINGS: Mapping[Operation, _Meaning] = {
    ops.ADD: _lanewise(operator.add),
    ops.SUB: _lanewise(operator.sub),
    ops.AND: _lanewise(operator.and_),
    ops.OR: _lanewise(operator.or_),
    ops.XOR: _lanewise(operator.xor),
    ops.NOT: _lanewise(operator.invert),
    ops.SHL: _counted(operator.lshift),
    ops.SHR: _counted(operator.rshift),
    ops.ROTR: _counted(Term.rotated_right),
    ops.SWAP_BYTES: _lanewise(lambda lane: join(regroup([lane], 8)[::-1])),
    ops.WEAVE_EVEN: _weave(0),
    ops.WEAVE_ODD: _weave(1),
}


class Description:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.labels: dict[Term, Label] = {}

    def run(self, block: Block, memory: Memory, moved: Mapping[Buffer, int] | None = None) -> None:
        """Once. `moved` gives the bytes by which buffers have advanced."""
        values: dict[Node, Lanes] = {}
        for node in block.nodes:
            args, shape = [values[arg] for arg in node.args], node.shape
            if node.buffer is not None:
                name = node.buffer.name
                offset = node.immediate + (moved or {}).get(node.buffer, 0)
                if node.op.role is Role.STORE:
                    memory.write(name, offset, args[0])
                    continue
                lanes = regroup(memory.read(name, offset, shape.size), shape.bits)
            elif node.op.role is Role.CONSTANT:
                lanes = [self.pool.constant(shape.bits, n) for n in shape.split(node.immediate)]
            else:
                lanes = MEANINGS[node.op](node.immediate, *args)
            values[node] = lanes
            for lane in lanes:
                self.labels.setdefault(lane, node.label)
