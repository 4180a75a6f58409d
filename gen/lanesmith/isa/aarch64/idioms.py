"""The forms that the analysis looks for: copies, fused pairs, counters, stack slots and shifts."""

import re
from collections.abc import Sequence

from lanesmith.isa.aarch64.operands import STACK_POINTER, Operand
from lanesmith.isa.decoded import Count, Effects, RightShift, StackUse

# Every core that we model runs an AES round and its column mix as one operation.
FUSED = {"aese": "aesmc", "aesd": "aesimc"}

_WHOLE = re.compile(r"x\d+|v\d+\.16b")
_ZERO = re.compile(r"#0+|[xw]zr")
_STACK_SLOT = re.compile(r"\[sp(?:, #(\w+))?\]")
_COUNTER = re.compile(r"[xw]\d+|fp|lr")
_IMMEDIATE = re.compile(r"#(\w+)$")
_WORD_LANES = {".2s": 2, ".4s": 4}


def elimination(mnemonic: str, operands: Sequence[Operand]) -> str | None:
    if mnemonic not in ("mov", "movi") or "[" in operands[0].text:
        return None
    source = operands[1].text
    return "move" if _WHOLE.fullmatch(source) else "zero" if _ZERO.fullmatch(source) else None


def stack_use(operands: Sequence[Operand], effects: Effects, *, accesses_memory: bool) -> StackUse:
    slot = _STACK_SLOT.fullmatch(operands[-1].text) if operands else None
    return StackUse(
        is_accessed=accesses_memory and STACK_POINTER in effects.reads,
        offset=int(slot[1] or "0", 0) if slot else None,
        moves_pointer=STACK_POINTER in effects.writes + effects.advances[:1],
    )


def count(
    mnemonic: str, operands: Sequence[Operand], effects: Effects, stack: StackUse
) -> Count | None:
    """A counter is set by `mov`, is lowered by `sub` or `subs`, and may be spilled whole."""
    if not operands or not _COUNTER.fullmatch(operands[0].text):
        return None
    if mnemonic in ("ldr", "str") and stack.offset is not None and operands[0].text[0] == "x":
        return Count(stack.offset if mnemonic == "ldr" else effects.reads[-1])
    if mnemonic in ("mov", "sub", "subs") and (found := _IMMEDIATE.fullmatch(operands[-1].text)):
        number = int(found[1], 0)
        return Count(None, number) if mnemonic == "mov" else Count(effects.reads[0], -number)
    return None


def right_shift(mnemonic: str, operands: Sequence[Operand]) -> RightShift | None:
    if not operands:
        return None
    result, last = operands[0].text, operands[-1].text
    kinds = (mnemonic, last[:3])
    if mnemonic in ("ushr", "usra", "sri"):
        lanes = _WORD_LANES.get(result[-3:], 0)
    else:
        lanes = int(result.startswith("w") and ("ror" in kinds or "lsr" in kinds))
    if not lanes:
        return None
    found = _IMMEDIATE.search(last)
    return RightShift(lanes, int(found[1], 0) if found else None, rotates="ror" in kinds)
