"""Links one generated object, so that the host needs no linker for its instruction set."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.toolchain.elf import parse

_BASE = 0x400000


class Image(NamedTuple):
    base: int
    contents: bytes
    entry: int
    constants: range  # The addresses that the code may read.


@dataclass(frozen=True, eq=False)
class Relocations:
    numbers: Mapping[str, int]  # Of every kind, by name.
    # The kinds that can be linked: the bits to set in a word, given its address and the target.
    fields: Mapping[str, Callable[[int, int], int]]


@lru_cache(maxsize=64)
def link(elf_object: bytes, relocations: Relocations) -> Image:
    """For an object of one function and its constants."""
    file, contents, starts = parse(elf_object, {}), bytearray(), {}
    spans = {".text": range(0), ".rodata": range(0)}
    for index, section in file.sections.items():
        if section.name in spans:
            contents += bytes(-len(contents) % section.alignment)
            start = starts[index] = _BASE + len(contents)
            spans[section.name] = range(start, start + len(section.contents))
            contents += section.contents
    names = {number: name for name, number in relocations.numbers.items()}
    for relocation in file.relocations:
        if relocation.address.section not in starts:
            continue
        kind, target = names.get(relocation.type, str(relocation.type)), file.target(relocation)
        if target is None or target.section not in starts or kind not in relocations.fields:
            raise LanesmithError(f"cannot link a kernel with a reference of the kind {kind}")
        here = starts[relocation.address.section] + relocation.address.offset
        field = relocations.fields[kind](here, starts[target.section] + target.offset)
        (word,) = struct.unpack_from("<I", contents, here - _BASE)
        struct.pack_into("<I", contents, here - _BASE, word | field)
    exported = (symbol.address for symbol in file.symbols if symbol.is_global and symbol.address)
    (entry,) = (address for address in exported if file.sections[address.section].is_code)
    return Image(_BASE, bytes(contents), starts[entry.section] + entry.offset, spans[".rodata"])
