"""The layout of an AArch64 ELF object, for comparison with other builds."""

import struct
from collections.abc import Iterator

from lanesmith.check.isa import elf
from lanesmith.check.isa.aarch64.decode import INSTRUCTION_BYTES
from lanesmith.check.isa.aarch64.program import Program
from lanesmith.check.isa.layout import (
    CODE,
    Layout,
    Part,
    Reference,
)
from lanesmith.check.isa.objects import Kind
from lanesmith.toolchain.elf import Address

# References are named as in ELF, but for these, which each stand for several.
BRANCH, PAGE_OFFSET = "BRANCH", "LO12"
_DISTANCE_BITS = 26  # Of b and bl.


def of_elf(program: Program) -> Layout:
    layout = elf.layout_of(program, program.relocations, _name_of, INSTRUCTION_BYTES)
    return with_every_branch(layout)


def _name_of(kind: Kind) -> str:
    if kind.name.endswith("_ABS_LO12_NC"):
        return PAGE_OFFSET
    return BRANCH if kind.name in ("CALL26", "JUMP26") else kind.name


def words_of(part: Part) -> Iterator[tuple[int, int]]:
    """With their offsets."""
    whole = part.contents[: len(part.contents) & -INSTRUCTION_BYTES]
    for number, (word,) in enumerate(struct.iter_unpack("<I", whole)):
        yield number * INSTRUCTION_BYTES, word


def with_every_branch(layout: Layout) -> Layout:
    """One assembler may leave to the linker a b or bl that another resolves."""
    parts, references = dict(layout.parts), dict(layout.references)
    for index, part in layout.parts.items():
        contents = bytearray(part.contents)
        for offset, word in words_of(part) if part.role == CODE else ():
            opcode, words = divmod(word, 1 << _DISTANCE_BITS)
            if opcode & 0x1F == 0b00101 and (address := Address(index, offset)) not in references:
                words -= words >> _DISTANCE_BITS - 1 << _DISTANCE_BITS
                references[address] = Reference(BRANCH, address.moved(words * INSTRUCTION_BYTES))
                struct.pack_into("<I", contents, offset, opcode << _DISTANCE_BITS)
        parts[index] = part._replace(contents=bytes(contents))
    return layout._replace(parts=parts, references=references)
