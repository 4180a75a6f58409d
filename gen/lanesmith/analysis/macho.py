"""Reads the 64-bit Mach-O objects that clang assembles for Apple's systems."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lanesmith.analysis.sections import Label, Pointer, Section

_MAGIC = b"\xcf\xfa\xed\xfe"
_HEADER_BYTES, _SEGMENT_BYTES, _SECTION_BYTES = 32, 72, 80
_LC_SYMTAB, _LC_SEGMENT_64, _LC_DATA_IN_CODE = 0x2, 0x19, 0x29
_MH_SUBSECTIONS_VIA_SYMBOLS = 0x2000
_HOLDS_INSTRUCTIONS = 0x80000400
_N_STAB, _N_TYPE, _N_SECT, _N_EXT, _N_ALT_ENTRY = 0xE0, 0x0E, 0x0E, 0x01, 0x200
_RELOC_BRANCH26, _RELOC_ADDEND = 2, 10


class _Header(NamedTuple):
    name: str
    address: int
    size: int
    position: int
    relocations_at: int
    relocation_count: int
    flags: int


class _Symbol(NamedTuple):
    name: str
    section: int  # From 1, or 0 if it is in none.
    address: int
    is_global: bool
    is_alt_entry: bool


class _Relocation(NamedTuple):
    offset: int
    kind: int
    symbol: _Symbol | None
    number: int  # Without a symbol: a section, or the next relocation's addend.


def is_macho(contents: bytes) -> bool:
    return contents.startswith(_MAGIC)


class MachO:
    def __init__(self, contents: bytes) -> None:
        self._contents = contents
        self._headers: dict[int, _Header] = {}
        self._symbols: list[_Symbol] = []
        self._data_in_code: list[tuple[int, int]] = []  # Address and size.
        commands, flags = struct.unpack_from("<I4xI", contents, 16)
        self._symbols_divide = bool(flags & _MH_SUBSECTIONS_VIA_SYMBOLS)
        position = _HEADER_BYTES
        for _ in range(commands):
            command, length = struct.unpack_from("<2I", contents, position)
            if command == _LC_SEGMENT_64:
                for at in range(position + _SEGMENT_BYTES, position + length, _SECTION_BYTES):
                    name, *fields = struct.unpack_from("<16s16x2QI4x3I", contents, at)
                    self._headers[len(self._headers) + 1] = _Header(_text(name), *fields)
            elif command == _LC_SYMTAB:
                self._symbols += self._read_symbols(
                    *struct.unpack_from("<8x3I", contents, position)
                )
            elif command == _LC_DATA_IN_CODE:
                start, size = struct.unpack_from("<8x2I", contents, position)
                self._data_in_code += struct.iter_unpack("<IH2x", contents[start : start + size])
            position += length

    def code_sections(self) -> list[Section]:
        return [
            Section(
                index,
                header.name,
                self._contents[header.position : header.position + header.size],
                list(self._labels(index)),
                self._marks(header),
                dict(self._branches(index)),
            )
            for index, header in self._headers.items()
            if header.flags & _HOLDS_INSTRUCTIONS and header.size
        ]

    def pointers(self, table_name: str) -> list[Pointer]:
        found = []
        for header in (each for each in self._headers.values() if each.name == table_name):
            for offset, _, symbol, number in sorted(self._relocations(header)):
                address, tag = struct.unpack_from("<qQ", self._contents, header.position + offset)
                index = symbol.section if symbol else number
                address += symbol.address if symbol else 0
                found.append(Pointer(index, address - self._headers[index].address, tag))
        return found

    def _read_symbols(self, position: int, count: int, strings: int) -> Iterator[_Symbol]:
        table = self._contents[position : position + 16 * count]
        for start, kind, section, description, address in struct.iter_unpack("<I2BHQ", table):
            name = self._contents[strings + start : self._contents.index(0, strings + start)]
            is_placed = kind & (_N_STAB | _N_TYPE) == _N_SECT
            is_global, is_alt_entry = bool(kind & _N_EXT), bool(description & _N_ALT_ENTRY)
            yield _Symbol(_text(name), section * is_placed, address, is_global, is_alt_entry)

    def _labels(self, index: int) -> Iterator[Label]:
        """The format has no sizes. Where symbols divide a section, each reaches to the next."""
        header = self._headers[index]
        own = [s for s in self._symbols if s.section == index and not s.name.startswith("ltmp")]
        ends = sorted(
            {s.address for s in own if not s.is_alt_entry} | {header.address + header.size}
        )
        for symbol in own:
            divides = self._symbols_divide and not symbol.is_alt_entry and symbol.address < ends[-1]
            size = ends[bisect_right(ends, symbol.address)] - symbol.address if divides else 0
            yield Label(
                symbol.name, symbol.address - header.address, size, divides, symbol.is_global
            )

    def _marks(self, header: _Header) -> list[tuple[int, bool]]:
        marks = {0: True}
        for address, size in sorted(self._data_in_code):
            if 0 <= (start := address - header.address) < header.size:
                marks |= {start: False, start + size: True}
        return sorted(marks.items())

    def _branches(self, index: int) -> Iterator[tuple[int, int | None]]:
        header, addend = self._headers[index], 0
        for offset, kind, symbol, number in self._relocations(header):
            if kind == _RELOC_BRANCH26:
                inside = symbol and symbol.section == index
                yield (
                    offset,
                    symbol.address + addend - header.address if symbol and inside else None,
                )
            addend = (number ^ 1 << 23) - (1 << 23) if kind == _RELOC_ADDEND else 0

    def _relocations(self, header: _Header) -> Iterator[_Relocation]:
        start = header.relocations_at
        table = self._contents[start : start + 8 * header.relocation_count]
        for offset, word in struct.iter_unpack("<2I", table):
            number, has_symbol = word & 0xFFFFFF, word >> 27 & 1
            symbol = self._symbols[number] if has_symbol else None
            yield _Relocation(offset, word >> 28, symbol, number)


def _text(name: bytes) -> str:
    return name.rstrip(b"\0").decode(errors="replace")
