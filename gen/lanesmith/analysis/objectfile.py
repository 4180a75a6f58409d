"""The code sections of an ELF object, with their labels and branch targets."""

import io
import struct
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from lanesmith.targets.aarch64.decode import INSTRUCTION_BYTES, Decoded, decode


class Label(NamedTuple):
    name: str
    offset: int
    size: int  # 0 if the source does not say.
    is_function: bool  # By .type.
    is_global: bool


@dataclass(frozen=True)
class Section:
    name: str
    contents: bytes
    labels: Sequence[Label]
    marks: Sequence[tuple[int, bool]]  # Where code (True) and data (False) start, in order.
    relocations: Mapping[int, int | None]  # Where each points; None outside this section.

    def holds(self, offset: int) -> bool:
        return offset % INSTRUCTION_BYTES == 0 and 0 <= offset <= len(self.contents) - 4

    def is_code(self, offset: int) -> bool:
        index = bisect_right(self.marks, (offset, True))
        if not (self.holds(offset) and index > 0 and self.marks[index - 1][1]):
            return False
        # The zero word that aligns a literal pool is marked as code.
        end = offset + INSTRUCTION_BYTES
        return any(self.contents[offset:end]) or (end, False) not in self.marks[index : index + 1]

    def has_code_after(self, offset: int) -> bool:
        return any(is_code for _, is_code in self.marks[bisect_right(self.marks, (offset, True)) :])

    def instruction(self, offset: int) -> Decoded:
        return decode(struct.unpack_from("<I", self.contents, offset)[0])

    def branch_target(self, offset: int) -> int | None:
        """Where a direct branch goes, if it stays in this section."""
        displacement = self.instruction(offset).displacement
        if displacement is None:
            return None
        if offset in self.relocations:
            return self.relocations[offset]
        return offset + displacement


def code_sections(elf_object: bytes) -> list[Section]:
    elf: Any = ELFFile(io.BytesIO(elf_object))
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
    return Section(section.name, section.data(), labels, sorted(marks.items()), relocations)
