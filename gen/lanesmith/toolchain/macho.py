"""Parses a 64-bit Mach-O object, after <mach-o/loader.h>, <mach-o/nlist.h> and <mach-o/reloc.h>.

Nothing is left out or judged here, since the checker has to account for all of it.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

PURE_INSTRUCTIONS, SOME_INSTRUCTIONS, ZERO_FILL = 0x80000000, 0x400, 1  # A section's flags.
EXTERNAL, PRIVATE, UNDEFINED, ABSOLUTE, IN_SECTION = 0x1, 0x10, 0, 0x2, 0xE  # A symbol's bits.
NO_DEAD_STRIP, ALTERNATE_ENTRY = 0x20, 0x200  # A symbol's traits.

_MAGIC = b"\xcf\xfa\xed\xfe"
_HEADER_BYTES, _SEGMENT_BYTES, _SECTION_BYTES = 32, 72, 80
_SYMBOL_TABLE, _SEGMENT, _DATA_IN_CODE = 0x2, 0x19, 0x29
_SUBSECTIONS_VIA_SYMBOLS = 0x2000


class Relocation(NamedTuple):
    offset: int
    kind: int
    size: int
    number: int  # Of a symbol or a section; or an addend.
    is_symbol: bool


class Section(NamedTuple):
    segment: str
    name: str
    address: int
    size: int
    alignment: int
    flags: int
    contents: bytes
    relocations: list[Relocation]


class Symbol(NamedTuple):
    name: str
    bits: int
    section: int
    traits: int
    value: int

    @property
    def kind(self) -> int:
        return self.bits & ~(EXTERNAL | PRIVATE)


class MachO(NamedTuple):
    sections: dict[int, Section]  # They count from 1.
    symbols: list[Symbol]
    data_in_code: list[tuple[int, int]]  # Address and size.
    other_commands: list[int]
    symbols_divide: bool  # By .subsections_via_symbols.


def is_macho(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def parse(data: bytes) -> MachO:
    count, flags = struct.unpack_from("<I4xI", data, 16)
    found = MachO({}, [], [], [], bool(flags & _SUBSECTIONS_VIA_SYMBOLS))
    position = _HEADER_BYTES
    for _ in range(count):
        command, length = struct.unpack_from("<2I", data, position)
        if command == _SEGMENT:
            for header in range(position + _SEGMENT_BYTES, position + length, _SECTION_BYTES):
                found.sections[len(found.sections) + 1] = _section(data, header)
        elif command == _SYMBOL_TABLE:
            found.symbols.extend(_symbols(data, *struct.unpack_from("<8x3I", data, position)))
        elif command == _DATA_IN_CODE:
            start, size = struct.unpack_from("<8x2I", data, position)
            found.data_in_code.extend(struct.iter_unpack("<IH2x", data[start : start + size]))
        else:
            found.other_commands.append(command)
        position += length
    return found


def _section(data: bytes, header: int) -> Section:
    name, segment, address, size, offset, power, table, count, flags = struct.unpack_from(
        "<16s16s2Q5I", data, header
    )
    contents = b"" if flags == ZERO_FILL else data[offset : offset + size]
    entries = [
        Relocation(at, bits >> 28, 1 << (bits >> 25 & 3), bits & 0xFFFFFF, bool(bits >> 27 & 1))
        for at, bits in struct.iter_unpack("<2I", data[table : table + 8 * count])
    ]
    return Section(_text(segment), _text(name), address, size, 1 << power, flags, contents, entries)


def _symbols(data: bytes, start: int, count: int, strings: int) -> Iterator[Symbol]:
    for at, *fields in struct.iter_unpack("<I2BHQ", data[start : start + 16 * count]):
        yield Symbol(_text(data[strings + at : data.index(0, strings + at)]), *fields)


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")
