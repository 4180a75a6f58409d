"""The layout of a Mach-O object, for comparison with the ELF build.

Whatever has no counterpart in an ELF object that the checker accepts is refused.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import ClassVar

from lanesmith.check.isa.contents import is_plain_unwinding
from lanesmith.check.isa.layout import (
    CODE,
    CONSTANTS,
    ELSEWHERE,
    VARIABLES,
    Export,
    Layout,
    NotUnderstood,
    Part,
    Reference,
)
from lanesmith.toolchain import macho
from lanesmith.toolchain.elf import Address

# The index of the symbols, and the system's version.
_INERT_COMMANDS = (0xB, 0x24, 0x32)

_LITERALS = {"__cstring": 2, "__literal4": 3, "__literal8": 4, "__literal16": 0xE}
_ROLES = {
    ("__TEXT,__text", macho.PURE_INSTRUCTIONS): CODE,
    ("__TEXT,__text", macho.PURE_INSTRUCTIONS | macho.SOME_INSTRUCTIONS): CODE,
    **{(f"{segment},__const", 0): CONSTANTS for segment in ("__TEXT", "__DATA", "__DATA_CONST")},
    **{(f"__TEXT,{name}", kind): CONSTANTS for name, kind in _LITERALS.items()},
    ("__DATA,__data", 0): VARIABLES,
    ("__DATA,__bss", macho.ZERO_FILL): VARIABLES,
    ("__DATA,__common", macho.ZERO_FILL): VARIABLES,
}
_DEBUGGING = 0x02000000
_COMPACT_ENTRY, _COMPACT_ROUTINE = 32, 16  # An entry's size, and where it names a personality.

_UNSIGNED = 0  # The relocation that stores an address.


class Reader(ABC):
    """An instruction set says what its relocations mean, and where its instructions lead."""

    code_alignment: ClassVar[int]
    prefixes: ClassVar[Collection[int]]  # The relocations that only modify the entry after them.

    def __init__(self, data: bytes, elf_names: Collection[str]) -> None:
        """A symbol gets its name in C, without the first underscore, if `elf_names` has that."""
        file, self._elf_names = macho.parse(data), elf_names
        self.layout = Layout({}, {}, {}, self.code_alignment)
        self._starts = [0]  # Of the sections, which count from 1.
        self._entries: dict[int, list[macho.Relocation]] = {}
        self._symbols: list[tuple[Address, str]] = []  # With the name, if it is ELSEWHERE.
        self._atoms: set[Address] = set()
        for section in file.sections.values():
            self._section(section)
        for command in file.other_commands:
            if command not in _INERT_COMMANDS:
                raise NotUnderstood(f"gives the linker the command {command:#x}")
        self._symbol_table(file.symbols)
        for index in self._entries:
            self._relocate(index)
        if unused := {name for _, name in self._symbols if name} - {
            reference.symbol for reference in self.layout.references.values()
        }:
            raise NotUnderstood(f"needs the symbol {min(unused)}")
        if file.symbols_divide and not all(map(self._may_split, self.layout.parts)):
            raise NotUnderstood("has .subsections_via_symbols, so the linker may cut it at a label")

    def _section(self, section: macho.Section) -> None:
        segment, own, address, size, alignment, flags, contents, entries = section
        name, index = f"{segment},{own}", len(self._starts)
        self._starts.append(address)
        if role := _ROLES.get((name, flags)):
            if size:
                is_merged = flags in _LITERALS.values()
                self.layout.parts[index] = Part(name, role, alignment, size, contents, is_merged)
                self._entries[index] = entries
        elif name in ("__TEXT,__eh_frame", "__LD,__compact_unwind"):
            runs_code = any(each.offset % _COMPACT_ENTRY == _COMPACT_ROUTINE for each in entries)
            if runs_code if name.startswith("__LD") else not is_plain_unwinding(contents):
                raise NotUnderstood("names a routine for the unwinder to run")
        elif not (name.startswith("__DWARF,") and flags == _DEBUGGING):
            raise NotUnderstood(f"has the section {name} (flags {flags:#x})")

    def _symbol_table(self, symbols: list[macho.Symbol]) -> None:
        for symbol in symbols:
            spelled, bits, section, traits, value = symbol
            name = spelled[1:] if spelled[:1] == "_" and spelled[1:] in self._elf_names else spelled
            kind, is_global = symbol.kind, bits & macho.EXTERNAL
            is_plain = not traits & ~(macho.NO_DEAD_STRIP | macho.ALTERNATE_ENTRY)
            if is_plain and kind == macho.IN_SECTION:
                address = Address(section, value - self._starts[section])
                self._symbols.append((address, ""))
                if not traits & macho.ALTERNATE_ENTRY:
                    self._atoms.add(address)
                if is_global:
                    self._export(name, spelled, Export(address, bool(bits & macho.PRIVATE)))
            elif is_plain and kind == macho.UNDEFINED and not value:
                self._symbols.append((Address(ELSEWHERE, 0), name))
            elif kind == macho.ABSOLUTE and not is_global:
                self._symbols.append((Address(0, value), ""))
            else:
                raise NotUnderstood(f"makes {spelled} weak, common, absolute or indirect")

    def _export(self, name: str, spelled: str, export: Export) -> None:
        """A file may define a function both with and without the underscore."""
        for each in {name, spelled} if spelled in self._elf_names else {name}:
            if self.layout.exports.setdefault(each, export).address != export.address:
                raise NotUnderstood(f"defines {each} and _{each} at two places")

    def _relocate(self, index: int) -> None:
        part, entries = self.layout.parts[index], iter(self._entries[index])
        contents = bytearray(part.contents)
        for entry in entries:
            prefix = entry if entry.kind in self.prefixes else None
            offset, kind, size, number, is_symbol = main = next(entries) if prefix else entry
            target, name = (
                self._symbols[number] if is_symbol else (Address(number, -self._starts[number]), "")
            )
            address, field = Address(index, offset), slice(offset, offset + size)
            held = contents[field]
            if known := self._in_instruction(main, prefix, self._starts[index] + offset, held):
                reference, contents[field] = Reference(known[0], target.moved(known[1]), name), held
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
            self.layout.references[address] = reference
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

    @abstractmethod
    def _in_instruction(
        self, entry: macho.Relocation, prefix: macho.Relocation | None, place: int, field: bytearray
    ) -> tuple[str, int] | None:
        """The reference's kind and addend, if it is known. `place` is the entry's address.

        An addend that `field` holds is taken out of it.
        """

    @abstractmethod
    def _steps(self, index: int) -> Iterator[tuple[int, int]]:
        """From each instruction to where it leads without the linker's help."""
