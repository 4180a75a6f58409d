"""How an algorithm writes its dataflow: ordinary Python expressions on `Word`s."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from lanesmith.errors import LanesmithError
from lanesmith.ir import ops
from lanesmith.ir.graph import Block, Buffer, Kernel, Loop, Node, Operation, Parameter
from lanesmith.ir.labels import current_label
from lanesmith.ir.lanes import Shape


@dataclass(frozen=True, eq=False)
class Word:
    """One word in every lane. Arithmetic wraps; an integer operand is the same in all lanes."""

    builder: Builder
    node: Node

    def apply(self, op: Operation, *others: Word | int, immediate: int = 0) -> Word:
        words = [self, *(self.builder.word(other) for other in others)]
        return self.builder.emit(op, words, immediate)

    def shifted(self, op: Operation, count: int) -> Word:
        if not 0 <= count < self.node.shape.bits:
            raise LanesmithError(f"cannot {op.name} a {self.node.shape.bits}-bit word by {count}")
        return self.apply(op, immediate=count) if count else self

    def __add__(self, other: Word | int) -> Word:
        return self.apply(ops.ADD, other)

    def __sub__(self, other: Word | int) -> Word:
        return self.apply(ops.SUB, other)

    def __and__(self, other: Word | int) -> Word:
        return self.apply(ops.AND, other)

    def __or__(self, other: Word | int) -> Word:
        return self.apply(ops.OR, other)

    def __xor__(self, other: Word | int) -> Word:
        return self.apply(ops.XOR, other)

    def __invert__(self) -> Word:
        return self.apply(ops.NOT)

    def __lshift__(self, count: int) -> Word:
        return self.shifted(ops.SHL, count)

    def __rshift__(self, count: int) -> Word:
        return self.shifted(ops.SHR, count)

    def __bool__(self) -> NoReturn:
        raise LanesmithError("a word has no value while generating, so it cannot decide a branch")


def rotr(word: Word, count: int) -> Word:
    return word.shifted(ops.ROTR, count)


def swap_bytes(word: Word) -> Word:
    return word.apply(ops.SWAP_BYTES)


def transpose(rows: Sequence[Word]) -> list[Word]:
    """Transpose a square of lanes: lane j of word i becomes lane i of word j."""
    rows = list(rows)
    shape = rows[0].node.shape
    if len(rows) != shape.lanes:
        raise LanesmithError(f"a transpose takes {shape.lanes} words, not {len(rows)}")
    span = 1
    while span < shape.lanes:
        for low in (row for row in range(shape.lanes) if not row & span):
            first, second = rows[low], rows[low + span]
            rows[low] = first.apply(ops.WEAVE_EVEN, second, immediate=span * shape.bits)
            rows[low + span] = first.apply(ops.WEAVE_ODD, second, immediate=span * shape.bits)
        span *= 2
    return rows


class Builder:
    """Collects one kernel. The target decides how many lanes a vector has."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._parameters: list[Parameter] = []
        self._blocks: list[Block] = []
        self._nodes: dict[Node, None] = {}
        self._in_loop = False

    @property
    def lanes(self) -> int:
        return self.shape.lanes

    def parameter(
        self, name: str, declaration: str, contract: str, *, restrict: bool = False
    ) -> Parameter:
        if restrict:
            contract += "; overlaps no other argument"
        self._parameters.append(Parameter(name, declaration, contract, restrict))
        return self._parameters[-1]

    def pointer(
        self, name: str, declaration: str, contract: str, *, restrict: bool = False
    ) -> Buffer:
        return Buffer(self.parameter(name, declaration, contract, restrict=restrict))

    def pointer_per_lane(self, name: str, declaration: str, contract: str) -> list[Buffer]:
        parameter = self.parameter(name, declaration, contract)
        return [Buffer(parameter, lane) for lane in range(self.lanes)]

    def word(self, value: Word | int) -> Word:
        if isinstance(value, Word):
            return value
        return self.emit(ops.CONSTANT, [], self.shape.splat(value))

    def load(self, buffer: Buffer, index: int) -> Word:
        """Vector number `index` of a buffer of any alignment."""
        return self.emit(ops.LOAD, [], index * self.shape.size, buffer)

    def store(self, buffer: Buffer, index: int, word: Word) -> None:
        self.emit(ops.STORE, [word], index * self.shape.size, buffer)

    def emit(
        self, op: Operation, args: Sequence[Word], immediate: int, buffer: Buffer | None = None
    ) -> Word:
        if any(arg.node not in self._nodes for arg in args):
            raise LanesmithError("a word cannot enter or leave a loop; pass it through memory")
        operands = tuple(arg.node for arg in args)
        node = Node(op, self.shape, operands, immediate, buffer, current_label())
        self._nodes[node] = None
        return Word(self, node)

    @contextmanager
    def repeat(self, count: Parameter, advance: Mapping[Buffer, int]) -> Iterator[None]:
        """Run the body `count` times, moving each buffer of `advance` on by its bytes."""
        if self._in_loop:
            raise LanesmithError("loops cannot be nested")
        self._end_block(None)
        self._in_loop = True
        yield
        self._in_loop = False
        self._end_block(Loop(count, dict(advance)))

    def finish(self, name: str, summary: str) -> Kernel:
        self._end_block(None)
        return Kernel(name, summary, tuple(self._parameters), tuple(self._blocks))

    def _end_block(self, loop: Loop | None) -> None:
        if self._nodes:
            self._blocks.append(Block(list(self._nodes), loop))
        self._nodes = {}
