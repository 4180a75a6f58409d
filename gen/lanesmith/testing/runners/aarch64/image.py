"""Links one generated object, so that the host needs no linker for AArch64."""

import struct
from functools import lru_cache
from typing import NamedTuple

from elftools.elf.enums import ENUM_RELOC_TYPE_AARCH64

from lanesmith.errors import LanesmithError
from lanesmith.toolchain.aarch64.tools import AArch64Toolchain

_BASE = 0x400000
_NAMES = {
    number: name.removeprefix("R_AARCH64_") for name, number in ENUM_RELOC_TYPE_AARCH64.items()
}


class Image(NamedTuple):
    base: int
    contents: bytes
    entry: int
    constants: range  # The addresses that the code may read.


@lru_cache(maxsize=64)
def link(elf_object: bytes) -> Image:
    """For an object of one function, which reaches its constants by `adrp` and `add`."""
    file, contents, starts = AArch64Toolchain().read(elf_object), bytearray(), {}
    spans = {".text": range(0), ".rodata": range(0)}
    for index, section in file.sections.items():
        if section.name in spans:
            contents += bytes(-len(contents) % section.alignment)
            start = starts[index] = _BASE + len(contents)
            spans[section.name] = range(start, start + len(section.contents))
            contents += section.contents
    for relocation in file.relocations:
        if relocation.address.section not in starts:
            continue
        kind, target = _NAMES.get(relocation.type, str(relocation.type)), file.target(relocation)
        if target is None or target.section not in starts or kind not in _FIELDS:
            raise LanesmithError(f"cannot link a kernel with a reference of the kind {kind}")
        here = starts[relocation.address.section] + relocation.address.offset
        field = _FIELDS[kind](here, starts[target.section] + target.offset)
        (word,) = struct.unpack_from("<I", contents, here - _BASE)
        struct.pack_into("<I", contents, here - _BASE, word | field)
    exported = (symbol.address for symbol in file.symbols if symbol.is_global and symbol.address)
    (entry,) = (address for address in exported if file.sections[address.section].is_code)
    return Image(_BASE, bytes(contents), starts[entry.section] + entry.offset, spans[".rodata"])


def _page(here: int, target: int) -> int:
    pages = (target >> 12) - (here >> 12)
    return (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5


def _offset_in_page(_here: int, target: int) -> int:
    return (target & 0xFFF) << 10


_FIELDS = {"ADR_PREL_PG_HI21": _page, "ADD_ABS_LO12_NC": _offset_in_page}
