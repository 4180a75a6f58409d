"""Unrolls loops of fixed count, by following their counters.

A counter is set by `mov`, lowered by `sub` or `subs`, tested by `b.ne` or `cbnz`, and may wait on
the stack. Stores through other pointers than sp are taken to leave it alone.
"""

import re

from lanesmith.analysis.static.functions import Function
from lanesmith.isa.aarch64.decode import INSTRUCTION_BYTES, Decoded, Flow

MAX_UNROLLED, MAX_UNROLLED_IN_ALL = 50_000, 250_000  # Instructions of a call, and of a report.

_STACK = re.compile(r"\[sp(?:, #(\w+))?\]")
_COUNTER = re.compile(r"[xw]\d+|fp|lr")
_WORD_BYTES = 8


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
    route, uncounted = function.call(), set(function.loop_starts())
    if not uncounted:
        return None
    counters, trace = _Counters(), list[Decoded]()
    for end, instruction in enumerate(route.instructions):
        counters.follow(instruction)
        trace.append(instruction)
        displacement = instruction.displacement or 0
        target = route.offsets[end] + displacement
        if instruction.flow is not Flow.CONDITIONAL or displacement >= 0 or target not in uncounted:
            continue
        start = end + displacement // INSTRUCTION_BYTES
        body = route.instructions[start : end + 1]
        if start < 0 or any(each.flow is not Flow.NEXT for each in body[:-1]):
            return None
        while left := counters.tested_by(instruction):
            for each in body:
                counters.follow(each)
            step = left - (counters.tested_by(instruction) or 0)
            if step <= 0 or len(trace) + left // step * len(body) > limit:
                return None
            trace += body
        if left != 0:
            return None
        uncounted.remove(target)
    return None if uncounted or len(trace) > limit else trace


class _Counters:
    def __init__(self) -> None:
        # By register or by offset from sp. The flags stand for the difference that set them.
        self._known: dict[str | int, int] = {}

    def tested_by(self, branch: Decoded) -> int | None:
        """The number that takes the branch unless it is zero."""
        reads = branch.effects.reads
        return self._known.get(reads[0]) if reads and branch.mnemonic in ("b.ne", "cbnz") else None

    def follow(self, instruction: Decoded) -> None:
        effects, value = instruction.effects, self._value(instruction)
        changed: list[str | int] = [*effects.writes, *effects.advances[:1]]
        if instruction.flow is Flow.CALL or instruction.steps is None:
            self._known.clear()
        if "sp" in changed or (instruction.is_store and "sp" in effects.reads[:1]):
            self._forget_stack(instruction)
        for place in changed:
            self._known.pop(place, None)
        if value is not None:
            slot = _slot(instruction) if instruction.is_store else None
            self._known.update(dict.fromkeys(changed if slot is None else [slot], value))

    def _value(self, instruction: Decoded) -> int | None:
        """What it writes or stores, if that is a known count."""
        name, operands, reads = (
            instruction.mnemonic,
            instruction.operands,
            instruction.effects.reads,
        )
        if not operands or not _COUNTER.fullmatch(operands[0].text):
            return None
        if name in ("ldr", "str") and (slot := _slot(instruction)) is not None:
            if not operands[0].text.startswith("x"):
                return None
            return self._known.get(slot if name == "ldr" else reads[-1])
        if name not in ("mov", "sub", "subs") or not re.fullmatch(r"#\w+", operands[-1].text):
            return None
        number = int(operands[-1].text[1:], 0)
        if name == "mov":
            return number
        before = self._known.get(reads[0], -1)
        return before - number if before >= number else None

    def _forget_stack(self, instruction: Decoded) -> None:
        start = _slot(instruction)
        size = sum(register.size for register in instruction.effects.moved)
        for place in list(self._known):
            if isinstance(place, int) and (start is None or -_WORD_BYTES < place - start < size):
                del self._known[place]


def _slot(instruction: Decoded) -> int | None:
    """The offset of an access at sp that leaves sp as it is."""
    found = _STACK.fullmatch(instruction.operands[-1].text)
    return int(found[1] or "0", 0) if found else None
