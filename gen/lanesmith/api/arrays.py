"""Arguments and constant tables, as arrays of vectors."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NoReturn

from lanesmith.api.loops import Index
from lanesmith.api.tracing import tracer
from lanesmith.api.types import VectorType, require_type
from lanesmith.errors import LanesmithError
from lanesmith.ir.arguments import called_as, listed, not_called, shown
from lanesmith.ir.builder import Word, checked_lane
from lanesmith.ir.graph import Buffer, Parameter
from lanesmith.ir.operand import Operand

MAX_TABLE_LANES = 1 << 18
MAX_OFFSET = 4_095  # In vectors, as is the next.
MAX_STRIDE = 255


@not_called("Array is only a type's name; declare an argument, or use table()", _buffer=Buffer)
@dataclass(frozen=True, eq=False)
class Array(Operand):
    """Its items are whole vectors, one after another."""

    _buffer: Buffer
    _type: VectorType | None  # None for bytes.
    _size: int | None  # In bytes, where the declaration gives one.
    _writable: bool

    _ADVICE = "it is an array, whose vectors must be loaded and stored by index, as in a[0]"

    def __getitem__(self, index: int | Index) -> Word:
        lanes = self._lanes()
        word = tracer().load_at(self._buffer, self._offset(index), lanes.shape)
        return replace(word, signed=lanes.signed)

    def __setitem__(self, index: int | Index, value: Word | int) -> None:
        if not self._writable:
            raise LanesmithError(f"{self!r} is const, so it can only be read")
        lanes = self._lanes()
        word = (
            value
            if isinstance(value, Word)
            else lanes(checked_lane(value, lanes.bits, "a vector or "))
        )
        if (word.node.shape, word.signed) != (lanes.shape, lanes.signed):
            raise LanesmithError(f"{self!r} holds {lanes!r}, not {word!r}; convert with view()")
        tracer().store_at(self._buffer, self._offset(index), word)

    def __iter__(self) -> NoReturn:
        raise LanesmithError(f"{self!r} cannot be iterated; index it from a range()")

    def __repr__(self) -> str:
        return "the table" if self._buffer.parameter.contents else self._buffer.name

    def _lanes(self) -> VectorType:
        if self._type is None:
            raise LanesmithError(f"{self!r} is bytes; give it lanes, with view(..., u32x4)")
        return self._type

    def _offset(self, index: object) -> int:
        k, vector_bytes = tracer(), self._lanes().shape.size
        if isinstance(index, Index):
            if index._loop is not k.open_loop:
                raise LanesmithError("this index belongs to a loop that has ended")
            scale, first, count = index._scale, index._offset, index._loop.count
        elif isinstance(index, int):
            scale, first, count = 0, index, 1
        else:
            raise LanesmithError(
                f"an index is a number or a loop's index, not {shown(index)}"
                + "; it must be whole" * isinstance(index, float)
            )
        if min(scale, first) < 0:
            raise LanesmithError("an index cannot be negative or run backwards")
        if scale > MAX_STRIDE:
            raise LanesmithError(f"an index can move by at most {MAX_STRIDE} an iteration")
        if first > MAX_OFFSET and not k.unrolling:
            raise LanesmithError(f"the constant part of an index can be at most {MAX_OFFSET:,}")
        if self._size is not None:
            if scale and not isinstance(count, int):
                raise LanesmithError(f"{self!r} has a fixed size, but this loop's count has none")
            last = first + scale * (count - 1 if isinstance(count, int) else 0)
            if vector_bytes * (last + 1) > self._size:
                vectors, rest = divmod(self._size, vector_bytes)
                advice = f"; only whole vectors of {vector_bytes} bytes can be used" * bool(rest)
                raise LanesmithError(
                    f"{self!r} has {vectors} vectors, but this reaches [{last}]{advice}"
                )
        stride = vector_bytes * scale
        if k.open_loop and k.strides.setdefault(self._buffer, stride) != stride:
            raise LanesmithError(f"in one loop, all indices of {self!r} must move at one pace")
        return vector_bytes * first


@called_as("table(type, numbers)")
def table(lane_type: VectorType, values: Iterable[int], /) -> Array:
    """Constants, given lane by lane, that become part of the kernel."""
    bits, lanes = require_type(lane_type).shape[:2]
    values = listed(values, MAX_TABLE_LANES, "a table's lanes must be a list of whole numbers")
    entries = [checked_lane(value, bits) for value in values]
    if len(entries) > MAX_TABLE_LANES:
        raise LanesmithError(f"a table can have at most {MAX_TABLE_LANES:,} numbers")
    if not entries or len(entries) % lanes:
        raise LanesmithError(f"{len(entries)} numbers do not fill vectors of {lanes} lanes")
    buffer = Buffer(Parameter.of_table(entries, bits))
    return Array(buffer, lane_type, len(entries) * bits // 8, _writable=False)
