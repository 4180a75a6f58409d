"""The types of vectors, and the kernel that is being written."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, overload

from lanesmith.api.iterations import Iterations
from lanesmith.api.state.watch import Watch
from lanesmith.errors import LanesmithError
from lanesmith.ir import ops
from lanesmith.ir.arguments import called_as, shown
from lanesmith.ir.builder import Builder, Word, checked_lane
from lanesmith.ir.graph import Buffer, Node, Parameter
from lanesmith.ir.labels import Label, Origin
from lanesmith.ir.lanes import Shape
from lanesmith.ir.operand import Operand

if TYPE_CHECKING:
    from lanesmith.api.arrays import Array

VECTOR_BITS = 128
MAX_OPERATIONS = 200_000

_OWN_FOLDERS = tuple(str(Path(__file__).parents[1] / name) for name in ("api", "ir"))


@dataclass(frozen=True)
class VectorType(Operand):
    bits: int
    signed: bool

    _ADVICE = "it is a type, so call it to make a vector, as in u32x4(7)"

    @property
    def shape(self) -> Shape:
        return Shape(self.bits, VECTOR_BITS // self.bits)

    @called_as("u32x4(7) or u32x4(0, 1, 2, 3)")
    def __call__(self, /, *lanes: int) -> Word:
        """A constant: one number for every lane, or one for each."""
        shape = self.shape
        if len(lanes) not in (1, shape.lanes):
            raise LanesmithError(f"{self!r} takes 1 or {shape.lanes} numbers, not {len(lanes)}")
        for lane in lanes:
            if not isinstance(lane, int):
                advice = "; convert with view()" * isinstance(lane, Word)
                raise LanesmithError(
                    f"{self!r} takes 1 or {shape.lanes} whole numbers, not {shown(lane)}{advice}"
                )
        values = [checked_lane(lane, self.bits) for lane in lanes] * (shape.lanes // len(lanes))
        word = tracer().emit(ops.CONSTANT, [], shape.join(values), shape=shape)
        return replace(word, signed=self.signed)

    def __repr__(self) -> str:
        return self.shape.type_name(signed=self.signed)


i32x4, u32x4 = VectorType(32, signed=True), VectorType(32, signed=False)
i64x2, u64x2 = VectorType(64, signed=True), VectorType(64, signed=False)


def require_type(value: object) -> VectorType:
    if not isinstance(value, VectorType):
        raise LanesmithError(f"the type must be i32x4, u32x4, i64x2 or u64x2, not {shown(value)}")
    return value


@overload
def view(value: Word, as_type: VectorType, /) -> Word: ...
@overload
def view(value: Array, as_type: VectorType, /) -> Array: ...
@called_as("view(vector or array, type)")
def view(value: Word | Array, as_type: VectorType, /) -> Word | Array:
    """The same bits, of a vector or an array, as lanes of another type. It costs nothing."""
    as_type = require_type(as_type)
    if not isinstance(value, Word):
        if not (isinstance(value, Operand) and hasattr(value, "_type")):
            raise LanesmithError(f"view takes a vector or an array, not {shown(value)}")
        return replace(value, _type=as_type)
    if value.node.shape != as_type.shape:
        value = value.builder.emit(ops.VIEW, [value], 0, shape=as_type.shape)
    return replace(value, signed=as_type.signed)


def caller() -> Origin:
    """The line that called into the API."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_OWN_FOLDERS):
        frame = frame.f_back
    return Origin(frame.f_code.co_filename, frame.f_lineno)


class Rehearsal:
    """How often to run each loop's body, when loops are unrolled."""

    def __init__(self, arguments: Mapping[str, int], fixed: Iterable[int]) -> None:
        """`arguments` has the counts that are arguments, and `fixed` the others in turn."""
        self._arguments, self._fixed = arguments, iter(fixed)

    def times(self, count: int | Parameter) -> int:
        if isinstance(count, int):
            return min(count, next(self._fixed, count))
        return self._arguments[count.name]


class Tracer(Builder):
    """Records the function as it runs. A node may read any earlier one."""

    def __init__(self) -> None:
        super().__init__(u32x4.shape)
        self.open_loop: object | None = None
        self.loop_origin = Origin("", 0)  # This and the next three are of the open loop.
        self.strides: dict[Buffer, int] = {}
        self.watch = Watch()
        self.is_repeating = False  # Whether its body has run twice.
        self.repeated = 0  # Operations in such later runs.
        self.loops: list[tuple[list[Node], Iterations]] = []  # Each with the nodes before it.
        self.rehearsal: Rehearsal | None = None
        self._operations = 0

    def label(self) -> Label:
        if self.rehearsal:
            return Label()
        self.repeated += self.is_repeating
        self._operations += not self.is_repeating
        if self._operations > MAX_OPERATIONS:
            raise LanesmithError(f"a kernel can have at most {MAX_OPERATIONS:,} operations")
        return replace(super().label(), origin=caller())

    def operand(self, word: Word) -> Node:
        if word.builder is not self:
            raise LanesmithError("this vector belongs to another kernel")
        if word.node in self._nodes:
            return word.node
        ended = (loop for _, loop in self.loops if word.node in loop.places)
        return next((loop.afterwards(word.node) for loop in ended), word.node)

    def take_nodes(self) -> list[Node]:
        nodes, self._nodes = list(self._nodes), {}
        return nodes


_current: ContextVar[Tracer] = ContextVar("tracer")


def tracer() -> Tracer:
    if (current := _current.get(None)) is None:
        raise LanesmithError("vectors exist only inside a function marked @kernel, while it runs")
    return current


@contextmanager
def tracing() -> Iterator[Tracer]:
    token = _current.set(Tracer())
    try:
        yield _current.get()
    finally:
        _current.get().watch.stop()  # A body that is left early leaves it running.
        _current.reset(token)
