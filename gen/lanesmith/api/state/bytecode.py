"""What a code object names, and what a frame is doing. All that depends on opcodes is here."""

import dis
from bisect import bisect_right
from functools import lru_cache
from types import CodeType, FrameType

_COLLECTING = ("LIST_APPEND", "SET_ADD", "MAP_ADD")


@lru_cache(maxsize=256)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def global_names(code: CodeType) -> set[str]:
    uses = (each for each in _instructions(code) if each.opname != "IMPORT_NAME")
    return {each.argval for each in uses if each.opname.endswith(("_GLOBAL", "_GLOBALS", "_NAME"))}


def imported_names(code: CodeType) -> set[str]:
    return {each.argval for each in _instructions(code) if each.opname == "IMPORT_NAME"}


def begins_for(frame: FrameType) -> bool:
    """Whether the statement itself asks for an iterator, and not a function that it calls."""
    return _current(frame).opname in ("GET_ITER", "GET_YIELD_FROM_ITER")


def advances_for(frame: FrameType) -> bool:
    """Whether a `for` or `yield from` asks for its next item, and collects none out of sight."""
    current = _current(frame)
    if current.opname != "FOR_ITER":
        return current.opname in ("SEND", "YIELD_FROM")
    ends: list[int] = []  # Of the open loops, each of which has an iterator on the stack.
    for each in _instructions(frame.f_code):
        if current.offset <= each.offset < current.argval:
            ends = [end for end in ends if end > each.offset]
            if each.opname == "FOR_ITER":
                ends.append(each.argval)
            elif each.opname in _COLLECTING and each.argval > len(ends):
                return False
    return True


def _current(frame: FrameType) -> dis.Instruction:
    instructions = _instructions(frame.f_code)
    place = bisect_right(instructions, frame.f_lasti, key=lambda each: each.offset) - 1
    while instructions[place].opname == "EXTENDED_ARG":
        place += 1
    return instructions[place]
