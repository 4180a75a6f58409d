"""Counted loops, and the numbers that count them."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from types import FrameType
from typing import NoReturn, cast

from lanesmith.api.iterations import Iterations, require_alike
from lanesmith.api.state.bytecode import begins_for
from lanesmith.api.state.watch import Watch
from lanesmith.api.tracing import Tracer, caller, tracer
from lanesmith.errors import LanesmithError
from lanesmith.ir.arguments import called_as, not_called, shown
from lanesmith.ir.builder import Word
from lanesmith.ir.graph import Loop, Node, Parameter
from lanesmith.ir.operand import Operand, Undecidable

MAX_FIXED_COUNT = 65_535
MAX_RUNS = 33  # In which the state must come to repeat.
_MOST_WATCHED = 200_000  # Operations in those runs.
MAX_REPEATED = 500_000  # Operations of a kernel, in the runs after each body's second.


@not_called("Count is only a type's name; declare an argument as size_t", _parameter=Parameter)
@dataclass(frozen=True, eq=False)
class Count(Undecidable):
    """A `size_t` argument. Only `loop` can use it."""

    _parameter: Parameter

    _ADVICE = "it can only be given to loop(), as in `for i in loop(count)`"

    def __add__(self, _: object) -> NoReturn:
        raise LanesmithError(
            f"{self!r} takes no arithmetic; let the caller pass the number of iterations"
        )

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __floordiv__ = __truediv__ = __add__
    __mod__ = __lshift__ = __rshift__ = __and__ = __add__

    def __repr__(self) -> str:
        return f"the count {self._parameter.name}"


@not_called("Index is only a type's name; `for i in loop(count)` gives one", _loop=Loop)
@dataclass(frozen=True, eq=False)
class Index(Undecidable):
    """A loop's counter times a number, plus a number."""

    _loop: Loop
    _run: int  # Of the body, in which the loop gave it.
    _scale: int = 1
    _offset: int = 0

    _ADVICE = "it can only be multiplied by and added to whole numbers, and index an array"

    def __add__(self, other: int | Index) -> Index:
        if isinstance(other, Index) and other._loop is not self._loop:
            raise LanesmithError("one of these indices belongs to a loop that has ended")
        scale, offset = (other._scale, other._offset) if isinstance(other, Index) else (0, other)
        return replace(self, _scale=self._scale + scale, _offset=self._offset + _whole(offset))

    def __sub__(self, other: int) -> Index:
        return self + -_whole(other)

    def __mul__(self, other: int) -> Index:
        return replace(self, _scale=self._scale * _whole(other), _offset=self._offset * other)

    def __rsub__(self, *_: object) -> NoReturn:
        raise LanesmithError("a loop's index can only be multiplied by and added to whole numbers")

    __neg__ = __floordiv__ = __truediv__ = __mod__ = __lshift__ = __rshift__ = __rsub__
    __and__ = __or__ = __xor__ = __rsub__
    __radd__, __rmul__ = __add__, __mul__

    def __repr__(self) -> str:
        return "a loop's index"


def _whole(value: object) -> int:
    if not isinstance(value, int):
        raise LanesmithError(f"a loop's index combines only with whole numbers, not {shown(value)}")
    return value


@called_as("loop(count)")
def loop(count: int | Count, /) -> Iterator[Index]:
    """`for i in loop(count)`: the body becomes a loop in the assembly.

    Python runs the body until its state repeats, which is usually twice. That shows which values
    pass between iterations. Failing that, it runs every iteration of a fixed count.
    """
    if not isinstance(count, Count) and not (
        isinstance(count, int) and 0 < count <= MAX_FIXED_COUNT
    ):
        raise LanesmithError(
            f"a loop's count is a size_t argument or 1 to {MAX_FIXED_COUNT:,}, not {shown(count)}"
        )
    return _Runs(count._parameter if isinstance(count, Count) else int(count))


class _Runs(Operand):
    """The iterator. It notes who asks, since a `zip` or the like would hide state from it."""

    _ADVICE = "it only counts upwards, as in `for i in loop(count)`"

    def __init__(self, count: int | Parameter) -> None:
        self._origin = caller()
        self._indices = self._run(count)
        self._is_direct: bool | None = None
        self._has_begun = False
        self._consumer: FrameType | None = None
        self._runs: list[list[Node]] = []
        self._places: dict[Node, tuple[int, int]] = {}
        self._own_attributes = {*vars(self), "_own_attributes"}

    def __repr__(self) -> str:
        return "a loop"

    def __iter__(self) -> _Runs:
        is_first = self._is_direct is not False and not self._has_begun
        self._is_direct = is_first and begins_for(sys._getframe(1))
        return self

    def __next__(self) -> Index:
        self._has_begun = True
        self._consumer = sys._getframe(1) if self._is_direct else None
        try:
            return next(self._indices)
        finally:
            self._consumer = None

    def _run(self, count: int | Parameter) -> Iterator[Index]:
        k = tracer()
        if k.unrolling:
            yield from cast("Iterable[Index]", range(k.unrolling.times(count)))
            return
        if k.open_loop:
            raise LanesmithError(
                f"loops cannot be nested, and the one at line {k.loop_origin.line} has not ended; "
                "unroll an inner one with range(), and leave none by break"
            )
        k.strides, k.loop_origin = {}, self._origin
        described = Loop(count, k.strides)
        before, k.open_loop = k.take_nodes(), described
        try:
            iterations = yield from self._until_known(k, described)
        except LanesmithError as error:
            raise LanesmithError(f"{self._origin}: {error}") from None
        k.loops.append((before, iterations))
        k.open_loop, k.is_repeating = None, False

    def _until_known(self, k: Tracer, described: Loop) -> Generator[Index, None, Iterations]:
        runs, watch = self._runs, Watch()
        k.watch = watch
        while True:
            watch.start()
            yield Index(described, len(runs))
            watch.stop()
            self._end_run(k)
            if len(runs) == described.count:
                # With fewer iterations than a chain of variables is long, more runs show the chain.
                with suppress(LanesmithError):
                    return Iterations(described, runs)
            if (change := watch.change(self._consumer, self._stand_in)) is None:
                return Iterations(described, runs)
            if len(runs) == MAX_RUNS or (len(runs) > 2 and len(self._places) > _MOST_WATCHED):
                break

        if not isinstance(described.count, int) or described.count <= len(runs):
            Iterations(described, runs)  # Its complaint is the more exact.
            raise _unsteady(change, "only its index and the vectors that it computes may change")
        if k.repeated + (described.count - len(runs)) * len(runs[0]) > MAX_REPEATED:
            raise _unsteady(change, f"they come to over {MAX_REPEATED:,} operations to compare")
        while len(runs) < described.count:
            yield Index(described, len(runs))
            self._end_run(k)
        return Iterations(described, runs)

    def _end_run(self, k: Tracer) -> None:
        nodes, number = k.take_nodes(), len(self._runs)
        self._runs.append(nodes)
        require_alike(self._runs[0], nodes)
        if number < MAX_RUNS:
            self._places.update((node, (number, i)) for i, node in enumerate(nodes))
        k.is_repeating = number > 0

    def _stand_in(self, value: object) -> list[object] | None:
        """What the loop itself makes is known by its age, which a steady body keeps."""
        if type(value) is Word:
            run, place = self._places.get(value.node, (None, id(value.node)))
            return [None if run is None else len(self._runs) - run, place, value.signed]
        if type(value) is Index:
            age = len(self._runs) - value._run if value._loop is tracer().open_loop else None
            return [age, value._scale, value._offset]
        if value is self:
            added = (item for item in vars(self).items() if item[0] not in self._own_attributes)
            return ["this loop", *added]
        return None


def _unsteady(change: str, rule: str) -> LanesmithError:
    return LanesmithError(f"this loop's iterations may differ, since {change}; {rule}")
