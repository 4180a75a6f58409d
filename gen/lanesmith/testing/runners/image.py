"""Links one generated object, so that the host needs no linker for AArch64."""

import struct
from typing import NamedTuple

from lanesmith.check.symex.program import Program
from lanesmith.errors import LanesmithError

_BASE = 0x400000


class Image(NamedTuple):
    base: int
    contents: bytes
    entry: int
    constants: range  # The addresses that the code may read.


def link(elf_object: bytes) -> Image:
    """For an object of one function, which reaches its constants by `adrp` and `add`."""
    program, contents, starts = Program(elf_object), bytearray(), {}
    spans = {".text": range(0), ".rodata": range(0)}
    for index, section in program.sections.items():
        if section.name in spans:
            contents += bytes(-len(contents) % section.alignment)
            start = starts[index] = _BASE + len(contents)
            spans[section.name] = range(start, start + len(section.contents))
            contents += section.contents
    for place, (kind, _, target) in program.relocations.items():
        if place.section not in starts:
            continue
        if target.section not in starts or kind.name not in _FIELDS:
            raise LanesmithError(f"cannot link a kernel with a reference of the kind {kind.name}")
        here = starts[place.section] + place.offset
        field = _FIELDS[kind.name](here, starts[target.section] + target.offset)
        struct.pack_into("<I", contents, here - _BASE, program.instruction(place).word | field)
    (entry,) = program.functions().values()
    return Image(_BASE, bytes(contents), starts[entry.section] + entry.offset, spans[".rodata"])


def _page(here: int, target: int) -> int:
    pages = (target >> 12) - (here >> 12)
    return (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5


def _offset_in_page(_here: int, target: int) -> int:
    return (target & 0xFFF) << 10


_FIELDS = {"ADR_PREL_PG_HI21": _page, "ADD_ABS_LO12_NC": _offset_in_page}
