"""What the relocations and the instructions of an arm64 Mach-O object mean."""

from collections.abc import Collection, Iterator

from lanesmith.check.isa.aarch64.decode import INSTRUCTION_BYTES, decode
from lanesmith.check.isa.aarch64.layout import BRANCH, PAGE_OFFSET, with_every_branch, words_of
from lanesmith.check.isa.layout import Layout
from lanesmith.check.isa.macho import Reader
from lanesmith.toolchain.aarch64 import macho_relocations as arm64
from lanesmith.toolchain.elf import Address
from lanesmith.toolchain.macho import Relocation

_IN_INSTRUCTIONS = {
    arm64.BRANCH26: BRANCH,
    arm64.PAGE21: "ADR_PREL_PG_HI21",
    arm64.PAGEOFF12: PAGE_OFFSET,
    arm64.GOT_LOAD_PAGE21: "ADR_GOT_PAGE",
    arm64.GOT_LOAD_PAGEOFF12: "LD64_GOT_LO12_NC",
}


def read(data: bytes, elf_names: Collection[str]) -> Layout:
    return with_every_branch(_Reader(data, elf_names).layout)


class _Reader(Reader):
    code_alignment = INSTRUCTION_BYTES
    prefixes = (arm64.ADDEND, arm64.SUBTRACTOR)

    def _in_instruction(
        self, entry: Relocation, prefix: Relocation | None, place: int, field: bytearray
    ) -> tuple[str, int] | None:
        name = _IN_INSTRUCTIONS.get(entry.kind)
        return (name, arm64.addend_of(prefix) if prefix else 0) if name else None

    def _steps(self, index: int) -> Iterator[tuple[int, int]]:
        goes_on = False
        for offset, word in words_of(self.layout.parts[index]):
            instruction, address = decode(word), Address(index, offset)
            if instruction.hint != "nop" or address in self._atoms:  # Padding leads nowhere new.
                goes_on = instruction.mnemonic not in ("b", "ret")
            if goes_on:
                yield offset, offset + INSTRUCTION_BYTES
            if instruction.distance is not None and address not in self.layout.references:
                yield offset, offset + instruction.distance
