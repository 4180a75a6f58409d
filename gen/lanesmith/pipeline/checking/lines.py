"""Finds the line of source behind an instruction. This only explains a fault."""

import io
from bisect import bisect_right
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.elf.elffile import ELFFile

from lanesmith.analysis.assembler import Source, assemble
from lanesmith.check.program import Program
from lanesmith.check.verdicts import Place
from lanesmith.errors import LanesmithError

_OWN_INPUT = (b"<stdin>", b"{standard input}")


class Lines:
    def __init__(self, source: Source, program: Program) -> None:
        self._rows: list[tuple[int, int | None]] = []
        # The table's addresses do not say which section they are in.
        if sum(bool(s.is_code and s.contents) for s in program.sections.values()) == 1:
            try:
                self._rows = _rows(assemble(source, "-gdwarf-4"))
            except (LanesmithError, DWARFError, ELFError, LookupError):
                return

    def of(self, place: Place) -> int | None:
        """None for code from an included file, or from a file with line numbers of its own."""
        index = bisect_right(self._rows, place.offset, key=lambda row: row[0])
        return self._rows[index - 1][1] if index else None


def _rows(elf_object: bytes) -> list[tuple[int, int | None]]:
    elf: Any = ELFFile(io.BytesIO(elf_object))
    dwarf = elf.get_dwarf_info()
    rows = {}
    for unit in dwarf.iter_CUs() if dwarf.has_debug_info else ():
        if (table := dwarf.line_program_for_CU(unit)) is None:
            continue
        first_file = 1 if table["version"] < 5 else 0
        for entry in table.get_entries():
            if (state := entry.state) and not state.end_sequence:
                is_own = table["file_entry"][state.file - first_file].name in _OWN_INPUT
                rows[state.address] = state.line if is_own else None
    return sorted(rows.items())
