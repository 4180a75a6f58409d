"""The operands of an instruction, from capstone's Intel syntax, which spells out every size."""

import re
from functools import lru_cache
from typing import NamedTuple

STACK_POINTER = "rsp"
# Processors rename the carry flag apart from the others, so that `dec` does not wait for `adc`.
CARRY, FLAGS = "cf", "flags"
GENERAL = ("rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16)))
VECTOR = tuple(f"v{n}" for n in range(32))
MASKS = tuple(f"k{n}" for n in range(8))
CALLER_SAVED = (
    *("rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"),
    *(*VECTOR, *MASKS, CARRY, FLAGS),
)

_SIZES = {
    "byte": 1,
    "word": 2,
    "dword": 4,
    "qword": 8,
    "tbyte": 10,
    "xword": 10,
    "xmmword": 16,
    "ymmword": 32,
    "zmmword": 64,
}
_MEMORY = re.compile(r"(?:(\w+) )?(?:ptr )?(?:(\w+):)?\[(.*)\]")
_DECORATION = re.compile(r"\s*\{([^}]*)\}")


class Register(NamedTuple):
    name: str  # One for all its parts.
    size: int

    @property
    def is_vector(self) -> bool:
        return self.name[0] == "v"

    @property
    def is_mask(self) -> bool:
        return self.name[0] == "k"

    @property
    def is_general(self) -> bool:
        return self.name[0] == "r"


def _registers() -> dict[str, Register]:
    parts = {f"r{x}x": (f"e{x}x", f"{x}x", f"{x}l") for x in "abcd"}
    parts |= {f"r{x}": (f"e{x}", x, f"{x}l") for x in ("si", "di", "bp", "sp")}
    parts |= {f"r{n}": (f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)}
    return {
        **{
            part: Register(whole, size)
            for whole, smaller in parts.items()
            for part, size in zip((whole, *smaller), (8, 4, 2, 1), strict=True)
        },
        **{f"{x}h": Register(f"r{x}x", 1) for x in "abcd"},
        **{f"{x}mm{n}": Register(f"v{n}", _SIZES[f"{x}mmword"]) for x in "xyz" for n in range(32)},
        **{name: Register(name, 8) for name in MASKS},
    }


REGISTERS = _registers()


class Memory(NamedTuple):
    size: int
    base: str | None
    scaled: Register | None
    scale: int
    displacement: int
    is_relative: bool  # To the instruction pointer or a segment, so the linker or system places it.

    @property
    def registers(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.base, self.scaled and self.scaled.name)))


class Operand(NamedTuple):
    """At most one of the first three is set, and none for a register of x87, MMX or the system."""

    register: Register | None = None
    memory: Memory | None = None
    immediate: int | None = None
    mask: str | None = None
    zeroes: bool = False  # The lanes that the mask leaves out; otherwise they are kept.


def parse_operands(text: str) -> tuple[Operand, ...]:
    """The destination comes first. A rounding mode is no operand."""
    parts = (part.strip() for part in text.split(","))
    return tuple(_operand(part) for part in parts if part and not part.startswith("{"))


@lru_cache(maxsize=1 << 12)
def _operand(text: str) -> Operand:
    decorations, text = _DECORATION.findall(text), _DECORATION.sub("", text)
    mask = next((each for each in decorations if each in MASKS), None)
    if found := _MEMORY.fullmatch(text):
        return Operand(memory=_memory(*found.groups()), mask=mask)
    if re.fullmatch(r"-?(0x[\da-f]+|\d+)", text):
        return Operand(immediate=_signed(int(text, 0)))
    return Operand(REGISTERS.get(text), mask=mask, zeroes="z" in decorations)


def _memory(size: str | None, segment: str | None, address: str) -> Memory:
    base = index = None
    scale, displacement = 1, 0
    for term in address.replace(" - ", " + -").split(" + "):
        name, _, factor = term.partition("*")
        if (register := REGISTERS.get(name)) is None:
            displacement += 0 if name.isalpha() else _signed(int(name, 0))
        elif factor or base or register.is_vector:
            index, scale = register, int(factor or 1)
        else:
            base = register.name
    is_relative = "ip" in address or segment in ("fs", "gs")
    return Memory(_SIZES.get(size or "", 8), base, index, scale, displacement, is_relative)


def _signed(number: int) -> int:
    return number - (1 << 64) if number >> 63 == 1 else number
