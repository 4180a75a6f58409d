"""Whether another assembler's object holds the code and the tables that were proved."""

import struct
from collections.abc import Iterator
from itertools import zip_longest

from lanesmith.check.program import INSTRUCTION_BYTES, Program
from lanesmith.check.verdicts import Place

_PADDING = (None, 0, 0xD503201F)  # Past the end, zeros, or a nop.
_SEGMENT_COMMAND, _HOLDS_INSTRUCTIONS = 0x19, 0x80000400


def first_difference(program: Program, other: bytes) -> Place | None:
    is_elf = other.startswith(b"\x7fELF")
    code = b"".join(_elf_code(other) if is_elf else _macho_code(other))
    words = (word for (word,) in struct.iter_unpack("<I", code[: len(code) & -INSTRUCTION_BYTES]))
    last = None
    for place, word in zip_longest(program.places(), words):
        last = place or last
        if not _agree(place and program.instruction(place).word, word):
            return last
    linked = {place.section for place in program.relocations}
    for index, section in program.sections.items():
        is_table = not (section.is_code or section.name.startswith(".note") or index in linked)
        if is_table and section.contents.rstrip(b"\0") not in other:
            return Place(index, 0)
    return None


def _agree(word: int | None, other: int | None) -> bool:
    if word is None or other is None:
        return word in _PADDING and other in _PADDING
    # One assembler may leave to the linker a call that the other resolves.
    is_call = word >> 26 & 0x1F == 0b00101 and word >> 26 == other >> 26
    return word == other or (is_call and word >> 26 << 26 in (word, other))


def _elf_code(elf_object: bytes) -> Iterator[bytes]:
    return (s.contents for s in Program(elf_object).sections.values() if s.is_code)


def _macho_code(macho: bytes) -> Iterator[bytes]:
    (commands,), position = struct.unpack_from("<I", macho, 16), 32
    for _ in range(commands):
        command, length = struct.unpack_from("<2I", macho, position)
        sections = (
            range(position + 72, position + length, 80) if command == _SEGMENT_COMMAND else ()
        )
        for section in sections:
            size, offset, flags = struct.unpack_from("<40xQI12xI", macho, section)
            if flags & _HOLDS_INSTRUCTIONS:
                yield macho[offset : offset + size]
        position += length
