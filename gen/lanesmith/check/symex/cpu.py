"""The registers, as terms, and the operands that name them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

from lanesmith.check.symex.memory import PAGE_OFFSET, STACK, Memory
from lanesmith.check.symex.program import Program, signed
from lanesmith.check.terms.term import Pool, Taint, Term, regroup
from lanesmith.check.verdicts import ADDRESSES, Fault, Place, Undecided

VECTOR_BITS = 128
SP, LINK = 31, 30
SIZES = {"b": 8, "h": 16, "s": 32, "d": 64, "q": 128}

Operands = tuple[str, ...]
Semantics = Callable[["Cpu", Operands], None]


class Unmodelled(Exception):
    """The checker has no semantics for this form of an instruction."""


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


def section_origin(pool: Pool, section: int) -> Term:
    return pool.variable(f"section {section}", 64, Taint.PUBLIC)


class Cpu:
    def __init__(
        self, pool: Pool, program: Program, memory: Memory, place: Place, word_bits: int
    ) -> None:
        self.pool, self.program, self.memory, self.place = pool, program, memory, place
        self.word_bits = word_bits  # Vectors are kept, and bitwise work is done, in such words.
        self.x = [self.at_entry(number) for number in range(SP + 1)]
        self.v = [self.vector_at_entry(number) for number in range(32)]
        self.flags = [pool.variable(f"flag {name}", 1, Taint.LEFTOVER) for name in "NZCV"]
        self.calls: tuple[Place, ...] = ()  # Where each open call returns to.
        self.has_returned = False
        # Each signed pointer's key, sp and plain value. Shared with copies.
        self.signed: dict[Term, tuple[str, int, Term]] = {}

    def at_entry(self, number: int) -> Term:
        """Of a general register that holds no argument."""
        if number == SP:
            return self.memory.regions[STACK].origin
        return self.pool.variable(f"x{number}", 64, Taint.LEFTOVER)

    def vector_at_entry(self, number: int) -> Sequence[Term]:
        return [
            self.pool.variable(f"v{number}+{low // 8}", self.word_bits, Taint.LEFTOVER)
            for low in range(0, VECTOR_BITS, self.word_bits)
        ]

    def unknown(self, purpose: str, width: int, taint: int) -> Term:
        """A value that is equal to no earlier one."""
        return self.pool.variable(f"{purpose}, number {len(self.pool)}", width, taint)

    def fork(self) -> Cpu:
        other = copy(self)
        other.x, other.v, other.flags = list(self.x), list(self.v), list(self.flags)
        other.memory = self.memory.fork()
        return other

    def get(self, operand: str) -> Term:
        number, width = general(operand)
        return self.pool.constant(width, 0) if number is None else self.x[number].bits(0, width)

    def set(self, operand: str, value: Term) -> None:
        if (number := general(operand)[0]) is not None:
            self.x[number] = (
                value.extended(64) if number != SP else self.memory.defined(value).extended(64)
            )
        if number == SP:
            self.memory.move_stack(self.x[SP], self.place)

    def lanes(self, operand: str, bits: int = 0) -> Sequence[Term]:
        """As the operand arranges them, or as lanes of `bits`."""
        number, own_bits, count, index = vector(operand)
        bits = bits or own_bits
        lanes = regroup(self.v[number], bits)
        return lanes[: count * own_bits // bits] if index is None else [lanes[index]]

    def set_lanes(self, operand: str, lanes: Sequence[Term]) -> None:
        """The rest of the register is cleared, unless the operand names one lane."""
        number, _, _, index = vector(operand)
        bits = lanes[0].width
        if index is not None:
            kept = regroup(self.v[number], bits)
            lanes = [*kept[:index], *lanes, *kept[index + 1 :]]
        elif missing := VECTOR_BITS // bits - len(lanes):
            lanes = [*lanes, *[self.pool.constant(bits, 0)] * missing]
        self.v[number] = regroup(lanes, self.word_bits)

    def address_of(self, place: Place) -> Term:
        return section_origin(self.pool, place.section) + place.offset

    def page_offset(self, place: Place) -> Term:
        return self.pool.variable(f"{PAGE_OFFSET}{place}", 64, Taint.PUBLIC)

    def linked(self, *kinds: str) -> Place | None:
        """What the linker will make this instruction refer to, if anything."""
        relocation = self.program.relocations.get(self.place)
        if relocation is None:
            return None
        if not relocation.kind.name.endswith(kinds):
            raise Unmodelled
        if section := self.program.sections.get(relocation.target.section):
            if not section.is_loaded:
                raise Fault(ADDRESSES, f"the section {section.name} is never loaded", self.place)
            if section.is_merged and self.memory.strict:
                message = f"the linker may rearrange {section.name}; put the table in .rodata"
                raise Undecided(ADDRESSES, message, self.place)
        return relocation.target

    def label(self, operand: str, *kinds: str) -> Place:
        displacement = signed(immediate(operand))
        return self.linked(*kinds) or self.place.moved(displacement)
