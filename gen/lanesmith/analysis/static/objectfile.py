"""Reads an object file: ELF here, and Mach-O through its own module."""

import io
import struct
from collections.abc import Sequence
from typing import Any

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from lanesmith.analysis.static import macho_code
from lanesmith.analysis.static.sections import Label, Pointer, Section
from lanesmith.toolchain import macho


def pointers(contents: bytes, table_name: str) -> list[Pointer]:
    """The entries of a section that holds pairs of an address and a number, each of 64 bits."""
    if macho.is_macho(contents):
        return list(macho_code.pointers(macho.parse(contents), table_name))
    elf: Any = ELFFile(io.BytesIO(contents))
    if (relocations := elf.get_section_by_name(f".rela{table_name}")) is None:
        return []
    table = elf.get_section(relocations["sh_info"]).data()
    symbols = elf.get_section(relocations["sh_link"])
    found = []
    for relocation in sorted(relocations.iter_relocations(), key=lambda each: each["r_offset"]):
        symbol = symbols.get_symbol(relocation["r_info_sym"])
        (tag,) = struct.unpack_from("<Q", table, relocation["r_offset"] + 8)
        found.append(Pointer(symbol["st_shndx"], symbol["st_value"] + relocation["r_addend"], tag))
    return found


def code_sections(contents: bytes) -> list[Section]:
    if macho.is_macho(contents):
        return macho_code.code_sections(macho.parse(contents))
    elf: Any = ELFFile(io.BytesIO(contents))
    symbols = [
        symbol for table in elf.iter_sections("SHT_SYMTAB") for symbol in table.iter_symbols()
    ]
    tables = {table["sh_info"]: table for table in elf.iter_sections("SHT_RELA")}
    return [
        _section(section, index, symbols, tables.get(index))
        for index, section in enumerate(elf.iter_sections())
        if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR and section["sh_type"] == "SHT_PROGBITS"
    ]


def _section(section: Any, index: int, symbols: Sequence[Any], relocation_table: Any) -> Section:
    labels, marks = [], {}
    for symbol in symbols:
        kind, offset = symbol["st_info"]["type"], symbol["st_value"]
        if symbol["st_shndx"] != index or kind not in ("STT_FUNC", "STT_NOTYPE"):
            continue
        if symbol.name.partition(".")[0] in ("$x", "$d"):
            marks[offset] = symbol.name.startswith("$x")
        elif symbol.name:
            is_global = symbol["st_info"]["bind"] != "STB_LOCAL"
            size = symbol["st_size"]
            labels.append(Label(symbol.name, offset, size, kind == "STT_FUNC", is_global))
    relocations = {}
    for relocation in relocation_table.iter_relocations() if relocation_table else ():
        symbol = symbols[relocation["r_info_sym"]]
        target = symbol["st_value"] + relocation["r_addend"]
        relocations[relocation["r_offset"]] = target if symbol["st_shndx"] == index else None
    return Section(index, section.name, section.data(), labels, sorted(marks.items()), relocations)
