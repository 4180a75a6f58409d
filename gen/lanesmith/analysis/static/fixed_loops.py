"""Unrolls loops of fixed count, by following their counters.

A counter is set to a constant, changed by constants and compared with one, and may be spilled to
the stack. Stores through other pointers than the stack pointer are taken to leave it alone.
"""

from lanesmith.analysis.static.functions import Function
from lanesmith.isa.decoded import Decoded, Flow

MAX_UNROLLED, MAX_UNROLLED_IN_ALL = 50_000, 250_000  # Instructions of a call, and of a report.

_COUNTER_BYTES = 8  # At most, in the stack.


class Unroller:
    """For one report, so that a short file of long loops cannot take minutes."""

    def __init__(self) -> None:
        self._left = MAX_UNROLLED_IN_ALL

    def unrolled(self, function: Function) -> list[Decoded] | None:
        """A call with every iteration, if the function has loops and all are of fixed count."""
        trace = _unrolled(function, min(self._left, MAX_UNROLLED))
        self._left -= len(trace or ())
        return trace


def _unrolled(function: Function, limit: int) -> list[Decoded] | None:
    path, uncounted = function.call(), set(function.loop_starts())
    if not uncounted:
        return None
    counters, trace = _Counters(), list[Decoded]()
    positions = {offset: position for position, offset in enumerate(path.offsets)}
    for end, instruction in enumerate(path.instructions):
        counters.follow(instruction)
        trace.append(instruction)
        displacement = instruction.displacement or 0
        target = path.offsets[end] + displacement
        if instruction.flow is not Flow.CONDITIONAL or displacement >= 0 or target not in uncounted:
            continue
        body = path.instructions[positions.get(target, end + 1) : end + 1]
        if not body or any(each.flow is not Flow.NEXT for each in body[:-1]):
            return None
        while left := counters.tested_by(instruction):
            for each in body:
                counters.follow(each)
            step = left - (counters.tested_by(instruction) or 0)
            if step * left <= 0 or len(trace) + left // step * len(body) > limit:
                return None
            trace += body
        if left != 0:
            return None
        uncounted.remove(target)
    return None if uncounted or len(trace) > limit else trace


class _Counters:
    def __init__(self) -> None:
        # By register or by offset in the stack. The flags stand for the difference that set them.
        self._known: dict[str | int, int] = {}

    def tested_by(self, branch: Decoded) -> int | None:
        """The number that takes the branch unless it is zero."""
        return self._known.get(branch.effects.reads[0]) if branch.branches_if_nonzero else None

    def follow(self, instruction: Decoded) -> None:
        effects, stack, value = instruction.effects, instruction.stack, self._value(instruction)
        changed: list[str | int] = [*effects.writes, *effects.advances[:1]]
        if instruction.flow is Flow.CALL or instruction.steps is None:
            self._known.clear()
        if stack.moves_pointer or (instruction.is_store and stack.is_accessed):
            self._forget_stack(instruction)
        for location in (*changed, *effects.clobbers):
            self._known.pop(location, None)
        if value is not None:
            slot = stack.offset if instruction.is_store else None
            self._known.update(dict.fromkeys(changed if slot is None else [*changed, slot], value))

    def _value(self, instruction: Decoded) -> int | None:
        """What it writes or stores, if that is a known count."""
        if instruction.count is None:
            return None
        source, addend = instruction.count
        before = 0 if source is None else self._known.get(source)
        return None if before is None else before + addend

    def _forget_stack(self, instruction: Decoded) -> None:
        start = instruction.stack.offset
        moved = sum(register.size for register in instruction.effects.moved)
        size = instruction.access.size if instruction.access else moved
        for location in list(self._known):
            if isinstance(location, int) and (
                start is None or -_COUNTER_BYTES < location - start < size
            ):
                del self._known[location]
