"""Reads a Mach-O object, after <mach-o/loader.h>, <mach-o/nlist.h> and <mach-o/arm64/reloc.h>.

Whatever has no counterpart in an ELF object that the checker accepts is refused.
"""

import struct
from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lanesmith.check.contents import CODE, CONSTANTS, VARIABLES, is_plain_unwinding
from lanesmith.check.program import INSTRUCTION_BYTES, decode
from lanesmith.check.verdicts import Place
from lanesmith.pipeline.checking.layout import (
    BRANCH,
    ELSEWHERE,
    PAGE_OFFSET,
    Export,
    Layout,
    Part,
    Reference,
    words_of,
)

_SEGMENT, _SYMBOL_TABLE = 0x19, 0x2
# The index of the symbols, the system's version, and the marks of data in code.
_INERT_COMMANDS = (0xB, 0x24, 0x32, 0x29)
_SUBSECTIONS_VIA_SYMBOLS = 0x2000

_PURE_INSTRUCTIONS, _SOME_INSTRUCTIONS, _ZERO_FILL = 0x80000000, 0x400, 1
_LITERALS = {"__cstring": 2, "__literal4": 3, "__literal8": 4, "__literal16": 0xE}
_ROLES = {
    ("__TEXT,__text", _PURE_INSTRUCTIONS): CODE,
    ("__TEXT,__text", _PURE_INSTRUCTIONS | _SOME_INSTRUCTIONS): CODE,
    **{(f"{segment},__const", 0): CONSTANTS for segment in ("__TEXT", "__DATA", "__DATA_CONST")},
    **{(f"__TEXT,{name}", kind): CONSTANTS for name, kind in _LITERALS.items()},
    ("__DATA,__data", 0): VARIABLES,
    ("__DATA,__bss", _ZERO_FILL): VARIABLES,
    ("__DATA,__common", _ZERO_FILL): VARIABLES,
}
_DEBUGGING = 0x02000000
_COMPACT_ENTRY, _COMPACT_ROUTINE = 32, 16  # An entry's size, and where it names a personality.

_EXTERNAL, _PRIVATE, _UNDEFINED, _ABSOLUTE, _IN_SECTION = 0x1, 0x10, 0, 0x2, 0xE
_NO_DEAD_STRIP, _ALTERNATE_ENTRY = 0x20, 0x200

_UNSIGNED, _SUBTRACTOR, _ADDEND = 0, 1, 10
_IN_INSTRUCTIONS = {
    2: BRANCH,
    3: "ADR_PREL_PG_HI21",
    4: PAGE_OFFSET,
    5: "ADR_GOT_PAGE",
    6: "LD64_GOT_LO12_NC",
}


class NotUnderstood(Exception):
    """Its argument continues a sentence about the build."""


class _Entry(NamedTuple):
    """Of a section's relocations."""

    offset: int
    kind: int
    size: int
    number: int  # Of a symbol or a section; or an addend.
    is_symbol: bool


def read(data: bytes, elf_names: Collection[str]) -> Layout:
    """A symbol gets its name in C, which lacks the first underscore, if `elf_names` has that."""
    return _Reader(data, elf_names).layout


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode(errors="replace")


class _Reader:
    def __init__(self, data: bytes, elf_names: Collection[str]) -> None:
        self._data, self._elf_names = data, elf_names
        self.layout = Layout({}, {}, {})
        self._addresses = [0]  # Of the sections, which count from 1.
        self._entries: dict[int, list[_Entry]] = {}
        self._symbols: list[tuple[Place, str]] = []  # With the name, if it is ELSEWHERE.
        self._atoms: set[Place] = set()
        count, _, flags = struct.unpack_from("<3I", data, 16)
        position = 32
        for _ in range(count):
            command, length = struct.unpack_from("<2I", data, position)
            if command == _SEGMENT:
                for header in range(position + 72, position + length, 80):
                    self._section(header)
            elif command == _SYMBOL_TABLE:
                self._symbol_table(*struct.unpack_from("<3I", data, position + 8))
            elif command not in _INERT_COMMANDS:
                raise NotUnderstood(f"gives the linker the command {command:#x}")
            position += length
        for index in self._entries:
            self._relocate(index)
        if unused := {name for _, name in self._symbols if name} - {
            reference.symbol for reference in self.layout.references.values()
        }:
            raise NotUnderstood(f"needs the symbol {min(unused)}")
        if flags & _SUBSECTIONS_VIA_SYMBOLS and not all(map(self._may_split, self.layout.parts)):
            raise NotUnderstood("has .subsections_via_symbols, so the linker may cut it at a label")

    def _section(self, header: int) -> None:
        own, segment, address, size, offset, power, table, count, flags = struct.unpack_from(
            "<16s16s2Q5I", self._data, header
        )
        name, index = f"{_text(segment)},{_text(own)}", len(self._addresses)
        self._addresses.append(address)
        contents = b"" if flags == _ZERO_FILL else self._data[offset : offset + size]
        entries = [
            _Entry(at, bits >> 28, 1 << (bits >> 25 & 3), bits & 0xFFFFFF, bool(bits >> 27 & 1))
            for at, bits in struct.iter_unpack("<2I", self._data[table : table + 8 * count])
        ]
        if role := _ROLES.get((name, flags)):
            if size:
                is_merged = flags in _LITERALS.values()
                self.layout.parts[index] = Part(name, role, 1 << power, size, contents, is_merged)
                self._entries[index] = entries
        elif name in ("__TEXT,__eh_frame", "__LD,__compact_unwind"):
            runs_code = any(each.offset % _COMPACT_ENTRY == _COMPACT_ROUTINE for each in entries)
            if runs_code if name.startswith("__LD") else not is_plain_unwinding(contents):
                raise NotUnderstood("names a routine for the unwinder to run")
        elif not (name.startswith("__DWARF,") and flags == _DEBUGGING):
            raise NotUnderstood(f"has the section {name} (flags {flags:#x})")

    def _symbol_table(self, start: int, count: int, strings: int) -> None:
        table = self._data[start : start + 16 * count]
        for at, bits, section, traits, value in struct.iter_unpack("<I2BHQ", table):
            spelled = _text(self._data[strings + at : self._data.index(0, strings + at)])
            name = spelled[1:] if spelled[:1] == "_" and spelled[1:] in self._elf_names else spelled
            kind, is_global = bits & ~(_EXTERNAL | _PRIVATE), bits & _EXTERNAL
            is_plain = not traits & ~(_NO_DEAD_STRIP | _ALTERNATE_ENTRY)
            if is_plain and kind == _IN_SECTION:
                place = Place(section, value - self._addresses[section])
                self._symbols.append((place, ""))
                if not traits & _ALTERNATE_ENTRY:
                    self._atoms.add(place)
                if is_global:
                    self._export(name, spelled, Export(place, bool(bits & _PRIVATE)))
            elif is_plain and kind == _UNDEFINED and not value:
                self._symbols.append((Place(ELSEWHERE, 0), name))
            elif kind == _ABSOLUTE and not is_global:
                self._symbols.append((Place(0, value), ""))
            else:
                raise NotUnderstood(f"makes {spelled} weak, common, absolute or indirect")

    def _export(self, name: str, spelled: str, export: Export) -> None:
        """A file may define a function both with and without the underscore."""
        for each in {name, spelled} if spelled in self._elf_names else {name}:
            if self.layout.exports.setdefault(each, export).place != export.place:
                raise NotUnderstood(f"defines {each} and _{each} at two places")

    def _relocate(self, index: int) -> None:
        part, entries = self.layout.parts[index], iter(self._entries[index])
        contents = bytearray(part.contents)
        for entry in entries:
            # Either of these is a prefix to the entry after it.
            prefix = entry if entry.kind in (_ADDEND, _SUBTRACTOR) else None
            offset, kind, size, number, is_symbol = next(entries) if prefix else entry
            target, name = (
                self._symbols[number]
                if is_symbol
                else (Place(number, -self._addresses[number]), "")
            )
            place, field = Place(index, offset), slice(offset, offset + size)
            if kind in _IN_INSTRUCTIONS:
                addend = prefix.number - (prefix.number >> 23 << 24) if prefix else 0
                reference = Reference(_IN_INSTRUCTIONS[kind], target.moved(addend), name)
            elif kind == _UNSIGNED:
                target = target.moved(int.from_bytes(contents[field], "little", signed=True))
                contents[field] = bytes(size)
                reference = Reference(f"ABS{8 * size}", target, name)
                origin = self._symbols[prefix.number][0] if prefix else None
                if origin and origin.section == target.section != ELSEWHERE:
                    distance = (target.offset - origin.offset) % (1 << 8 * size)
                    contents[field] = distance.to_bytes(size, "little")
                    continue
                if origin and origin.section != index:
                    raise NotUnderstood("subtracts an address in another section")
                if origin:
                    target = target.moved(offset - origin.offset)
                    reference = Reference(f"PREL{8 * size}", target, name)
            else:
                raise NotUnderstood(f"has a relocation of type {kind}")
            self.layout.references[place] = reference
        self.layout.parts[index] = part._replace(contents=bytes(contents))

    def _may_split(self, index: int) -> bool:
        """Whether the pieces between symbols still work if they are moved apart or dropped."""
        part = self.layout.parts[index]
        cuts = sorted(at for section, at in self._atoms if section == index and 0 < at < part.size)
        if not cuts or part.role != CODE:
            return not cuts
        return all(
            bisect_right(cuts, start) == bisect_right(cuts, end)
            for start, end in self._steps(index)
        )

    def _steps(self, index: int) -> Iterator[tuple[int, int]]:
        """From each instruction to where it leads without the linker's help."""
        goes_on = False
        for offset, word in words_of(self.layout.parts[index]):
            instruction, place = decode(word), Place(index, offset)
            if instruction.hint != "nop" or place in self._atoms:  # Padding leads nowhere new.
                goes_on = instruction.mnemonic not in ("b", "ret")
            if goes_on:
                yield offset, offset + INSTRUCTION_BYTES
            if instruction.distance is not None and place not in self.layout.references:
                yield offset, offset + instruction.distance
