"""The line of source behind each instruction, from the assembler's line table."""

import io
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile

from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import Source, assemble
from lanesmith.toolchain.registry import toolchain_of_object

_OWN_INPUT = (b"<stdin>", b"{standard input}")
_DW_LNE_SET_ADDRESS = 2
_LONGEST_LINE = 240  # A macro can put one line behind any number of instructions.


class SourceLine(NamedTuple):
    number: int
    text: str


class SourceLines:
    def __init__(self, source: Source) -> None:
        self._texts = [text.strip()[:_LONGEST_LINE] for text in source.text.split("\n")]
        self._rows: dict[str, list[tuple[int, int]]] = defaultdict(list)
        try:
            for section, offset, number in _rows(assemble(source, "-gdwarf-4")):
                self._rows[section].append((offset, number))
        except (LanesmithError, DWARFError, ELFError, LookupError, ValueError):
            self._rows.clear()  # A file with debugging data of its own may refuse a second set.
        for rows in self._rows.values():
            rows.sort(key=lambda row: row[0])

    def at(self, section: str, offset: int) -> SourceLine | None:
        """None for code from an included file, or from a file with line numbers of its own."""
        rows = self._rows[section]
        index = bisect_right(rows, offset, key=lambda row: row[0])
        number = rows[index - 1][1] if index else 0
        if not 0 < number <= len(self._texts):
            return None
        return SourceLine(number, self._texts[number - 1])


def _rows(elf_object: bytes) -> Iterator[tuple[str, int, int]]:
    """Section, offset and line, which is 0 for a line of another file."""
    elf: Any = ELFFile(io.BytesIO(elf_object))
    dwarf = elf.get_dwarf_info()
    sections, section = _addressed_sections(elf_object), ""
    for unit in dwarf.iter_CUs() if dwarf.has_debug_info else ():
        if (table := dwarf.line_program_for_CU(unit)) is None:
            continue
        first_file = 1 if table["version"] < 5 else 0
        for entry in table.get_entries():
            if entry.is_extended and entry.command == _DW_LNE_SET_ADDRESS:
                section = next(sections, "")
            elif (state := entry.state) and not state.end_sequence:
                is_own = table["file_entry"][state.file - first_file].name in _OWN_INPUT
                yield section, state.address, state.line if is_own else 0


def _addressed_sections(elf_object: bytes) -> Iterator[str]:
    """Every section starts at address 0, so only the table's relocations tell them apart."""
    toolchain = toolchain_of_object(elf_object)
    file = toolchain.read(elf_object)
    for relocation in file.relocations_in(".debug_line"):
        if relocation.type == toolchain.pointer_relocation:
            target = file.target(relocation)
            yield file.sections[target.section].name if target else ""
