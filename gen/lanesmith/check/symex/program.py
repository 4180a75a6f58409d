"""An assembled ELF object: its sections, symbols, relocations and decoded instructions."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import capstone

from lanesmith.check.isa.aarch64.relocations import SEVERAL, Kind, kind_of
from lanesmith.check.verdicts import Place
from lanesmith.toolchain.elf import Content, Symbol
from lanesmith.toolchain.registry import TOOLCHAIN

INSTRUCTION_BYTES = 4
_WITH_LABEL = re.compile(r"b|bl|b\.\w+|[ct]bn?z|adrp?|ldr|ldrsw")
# Those whose effect is known on every core. Others, such as chkfeat, change registers or may trap.
_HINTS = {
    0: "nop", 1: "yield", 7: "xpaclri", 20: "csdb",
    25: "paciasp", 27: "pacibsp", 29: "autiasp", 31: "autibsp",
    32: "bti", 34: "bti c", 36: "bti j", 38: "bti jc",
}  # fmt: skip
_OPERAND = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}(?:\[\w+\])?|[^,\s][^,]*")


def signed(distance: int) -> int:
    """The disassembler prints the distance to an earlier label modulo 2^64."""
    return (distance + (1 << 63)) % (1 << 64) - (1 << 63)


class Instruction(NamedTuple):
    word: int
    mnemonic: str  # ".inst" if the word means nothing.
    operands: tuple[str, ...]  # A label is given as its distance.

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}".strip()

    @property
    def is_hint(self) -> bool:
        """A core that does not know a hint does nothing."""
        return self.word & 0xFFFFF01F == 0xD503201F

    @property
    def hint(self) -> str | None:
        """Its name, if it is a hint that the checker knows."""
        return _HINTS.get(self.word >> 5 & 0x7F) if self.is_hint else None

    @property
    def is_vector(self) -> bool:
        """Advanced SIMD or floating point, and no load or store."""
        return self.word >> 25 & 0b0111 == 0b0111

    @property
    def distance(self) -> int | None:
        """To the label, if it has one."""
        if not _WITH_LABEL.fullmatch(self.mnemonic) or "[" in str(self):
            return None
        return signed(int(self.operands[-1][1:], 0))


@cache
def _disassembler() -> Any:
    return capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> Instruction:
    for _, _, mnemonic, text in _disassembler().disasm_lite(word.to_bytes(4, "little"), 0):
        return Instruction(word, mnemonic, tuple(_OPERAND.findall(text)))
    return Instruction(word, ".inst", (f"{word:#010x}",))


class Relocation(NamedTuple):
    kind: Kind
    symbol: Symbol
    target: Place  # Each symbol of another file has a negative section to itself.


class Program:
    def __init__(self, elf_object: bytes) -> None:
        file = TOOLCHAIN.read(elf_object)
        self.every_section = [*file.sections.values()]
        self.sections = {
            index: section
            for index, section in file.sections.items()
            if section.is_loaded or section.name.startswith((".note", ".ARM."))
        }
        # A symbol in any other section has no address here.
        self.symbols = [
            each
            if each.address and each.address.section in self.sections
            else each._replace(address=None)
            for each in file.symbols
        ]
        self.relocations: dict[Place, Relocation] = {}
        for place, number, index, addend in file.relocations:
            if place.section in self.sections:
                kind = SEVERAL if place in self.relocations else kind_of(number)
                symbol = self.symbols[index]
                target = symbol.address or Place(-1 - index, 0)
                self.relocations[place] = Relocation(kind, symbol, target.moved(addend))
        # The words of code that the linker will change in a way that the checker cannot follow.
        self.obscured = {
            Place(place.section, (place.offset + reach) & -INSTRUCTION_BYTES)
            for place, (kind, _, _) in self.relocations.items()
            if self.sections[place.section].is_code
            and not (self.holds_code(place) and kind.fits(self.instruction(place).word))
            for reach in (0, 3, 7 if kind.name.endswith("64") else 3)
        }
        # Assemblers mark where code and data start.
        self._marks = sorted(
            (symbol.address, symbol.starts is Content.CODE)
            for symbol in self.symbols
            if symbol.address and symbol.starts
        )

    def functions(self) -> dict[str, Place]:
        """Those that other files can call."""
        return {
            symbol.name: symbol.address
            for symbol in self.symbols
            if symbol.is_global and not symbol.is_resolver
            if symbol.address and self.holds_code(symbol.address)
        }

    def holds_code(self, place: Place) -> bool:
        section = self.sections[place.section]
        inside = 0 <= place.offset <= len(section.contents) - INSTRUCTION_BYTES
        return (
            section.is_code
            and section.is_loaded
            and inside
            and place.offset % INSTRUCTION_BYTES == 0
        )

    def is_data(self, place: Place) -> bool:
        """Whether the source wrote these bytes with a directive for data."""
        index = bisect_right(self._marks, (place, True))
        start, is_code = self._marks[index - 1] if index else (place, True)
        return start.section == place.section and not is_code

    def instruction(self, place: Place) -> Instruction:
        word = self.sections[place.section].contents[place.offset : place.offset + 4]
        return decode(int.from_bytes(word, "little"))

    def places(self) -> Iterator[Place]:
        """Every word of every code section."""
        for index, section in self.sections.items():
            if section.is_code:
                offsets = range(0, len(section.contents) - 3, INSTRUCTION_BYTES)
                yield from (Place(index, offset) for offset in offsets)

    @cached_property
    def instructions(self) -> list[Place]:
        """The places of all instructions, and of the data that they may run into."""
        waiting = [place for place in self.places() if not self.is_data(place)]
        waiting += self.functions().values()
        found = set(waiting)
        while waiting:
            instruction = self.instruction(place := waiting.pop())
            goes_on = instruction.mnemonic not in ("b", "br", "ret", "brk", "udf")
            following = [place.moved(INSTRUCTION_BYTES)] if goes_on else []
            if instruction.mnemonic[0] in "bct" and instruction.distance is not None:
                relocation = self.relocations.get(place)
                following += [
                    relocation.target if relocation else place.moved(instruction.distance)
                ]
            fresh = {p for p in following if p.section >= 0 and self.holds_code(p)} - found
            found |= fresh
            waiting += fresh
        return sorted(found)
