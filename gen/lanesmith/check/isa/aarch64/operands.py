"""Reads operands as the disassembler prints them."""

import re
from functools import cache
from typing import NamedTuple

from lanesmith.check.symex.machine import Unmodelled

SP, LINK = 31, 30
SIZES = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}

Operands = tuple[str, ...]


class Vector(NamedTuple):
    number: int
    bits: int  # Of a lane.
    lanes: int
    lane: int | None  # The one that is meant.


@cache
def vector(operand: str) -> Vector:
    if (match := re.fullmatch(r"v(\d+)\.(\d*)([bhsd])(?:\[(\w+)\])?", operand)) is not None:
        index = None if match[4] is None else int(match[4], 0)
        return Vector(int(match[1]), SIZES[match[3]], int(match[2] or 1), index)
    if (match := re.fullmatch(r"([bhsdq])(\d+)", operand)) is not None:
        bits = min(SIZES[match[1]], 64)
        return Vector(int(match[2]), bits, SIZES[match[1]] // bits, None)
    raise Unmodelled


@cache
def general(operand: str) -> tuple[int | None, int]:
    """A register's number, or None for the zero register, and its width."""
    if operand in ("sp", "wsp"):
        return SP, 64 if operand == "sp" else 32
    if (match := re.fullmatch(r"([xw])(\d+|zr)", operand)) is None:
        raise Unmodelled
    return None if match[2] == "zr" else int(match[2]), 64 if match[1] == "x" else 32


def is_general(operand: str) -> bool:
    return operand[0] in "xw" or operand == "sp"


def immediate(operand: str) -> int:
    """Also the count in `lsl #3`."""
    if (match := re.fullmatch(r"(?:\w+ )?#(-?(?:0x[0-9a-f]+|\d+))", operand)) is None:
        raise Unmodelled
    return int(match[1], 16 if "x" in match[1] else 10)
