"""An x86-64 object: its instructions, and the relocations that the linker applies to them.

Nothing marks where an instruction starts. A code section is read from its start and from each
symbol, and only those instructions count: a branch into the middle of one is never followed.
"""

from bisect import bisect_right
from itertools import pairwise

from elftools.elf.constants import SH_FLAGS

from lanesmith.check.isa.contents import PROPERTIES, UNWINDING
from lanesmith.check.isa.objects import (
    SEVERAL,
    Kind,
    KnownSection,
    LinkedProgram,
    Relocation,
    Trait,
    unknown_kind,
)
from lanesmith.check.isa.x86_64 import notes
from lanesmith.check.isa.x86_64.decode import sweep
from lanesmith.check.isa.x86_64.forms import LEGACY, Opcode
from lanesmith.check.isa.x86_64.instruction import Instruction
from lanesmith.toolchain.elf import Address, Section
from lanesmith.toolchain.x86_64.tools import X86Toolchain

DISTANCE, CALL = Kind("PC32", Trait.IN_DATA), Kind("PLT32", Trait.THROUGH_THE_LOADER)
FROM_THE_GOT = Kind("GOTPCREL", Trait.THROUGH_THE_LOADER)
POINTER = Kind("R_X86_64_64", Trait.ABSOLUTE | Trait.POINTER)

# After the System V ABI's AMD64 supplement.
_KINDS = {
    1: POINTER,
    2: DISTANCE,
    4: CALL,
    **dict.fromkeys((9, 42), FROM_THE_GOT),
    10: Kind("R_X86_64_32", Trait.ABSOLUTE),
    11: Kind("R_X86_64_32S", Trait.ABSOLUTE),
    24: Kind("PC64", Trait.IN_DATA),
}
_LOAD = Opcode(LEGACY, 0, 0, 0x8B, 1, 128)
_WIDEST = 8  # The bytes that one relocation can change.


class Program(LinkedProgram):
    own_sections = (
        KnownSection(UNWINDING, r"\.eh_frame", "(AMD64|X86_64)_UNWIND", SH_FLAGS.SHF_ALLOC),
    )

    def __init__(self, elf_object: bytes) -> None:
        file = X86Toolchain().read(elf_object)
        super().__init__(file, (".note",))
        self.instructions: dict[Address, Instruction] = {}
        for index, section in self.code_sections():
            self._read_code(index, section.contents)
        self.fields = self.read_relocations(file, lambda n: _KINDS.get(n) or unknown_kind(n))
        self.relocations, self.obscured = {}, set()
        self._starts = sorted(self.instructions)
        for field, relocation in self.fields.items():
            if self.sections[field.section].is_code:
                self._attach(field, relocation)
            else:
                self.relocations[field] = relocation

    def _read_code(self, index: int, code: bytes) -> None:
        addresses = (symbol.address for symbol in self.symbols if symbol.address)
        labels = {at for section, at in addresses if section == index and 0 < at < len(code)}
        for start, end in pairwise((0, *sorted(labels), len(code))):
            self.instructions.update((Address(index, at), it) for at, it in sweep(code, start, end))

    def _attach(self, field: Address, relocation: Relocation) -> None:
        """Gives the relocation to its instruction, with the address that this will reach."""
        (kind, _, target), start = relocation, self.start_of(field)
        instruction = self.instructions.get(start)
        if start in self.relocations:
            relocation = relocation._replace(kind=SEVERAL)
        if instruction and _fits(relocation, instruction, field.offset - start.offset):
            traits = kind.traits | (Trait.JUMPS if instruction.is_branch else Trait.NONE)
            target = target.moved(instruction.size - instruction.field)
            relocation = relocation._replace(kind=kind._replace(traits=traits), target=target)
        else:
            self.obscured.update(self.start_of(field.moved(reach)) for reach in range(_WIDEST))
        self.relocations[start] = relocation

    def start_of(self, address: Address) -> Address:
        index = bisect_right(self._starts, address)
        start = self._starts[index - 1] if index else address
        return start if start.section == address.section else address

    def target_of(self, address: Address) -> Address | None:
        """Where the instruction's distance leads, if it has one."""
        instruction = self.instructions[address]
        if instruction.distance is None or address in self.obscured:
            return None
        if relocation := self.relocations.get(address):
            return relocation.target
        return address.moved(instruction.size + instruction.distance)

    def is_through_the_got(self, address: Address) -> bool:
        return address in self.relocations and self.relocations[address].kind == FROM_THE_GOT

    def section_problem(self, section: Section) -> str:
        if section.name == PROPERTIES and (
            section.alignment != 8 or notes.features(section.contents) is None
        ):
            return "must be one note, aligned to 8 bytes, with only the IBT and SHSTK bits"
        return ""

    def holds_code(self, address: Address) -> bool:
        return address in self.instructions and self.sections[address.section].is_loaded

    def disassemble(self, address: Address) -> str:
        relocation = self.relocations.get(address)
        return self.instructions[address].text(
            relocation.symbol.name or "..." if relocation else ""
        )


def _fits(relocation: Relocation, instruction: Instruction, offset: int) -> bool:
    """The field must be empty: some linkers replace what it holds, and some add to it."""
    kind, symbol, target = relocation
    if not 0 < offset == instruction.field or instruction.distance:
        return False
    if kind == FROM_THE_GOT:  # A linker may turn this load into `lea`.
        addend = target.offset - (symbol.address.offset if symbol.address else 0)
        return instruction.form.opcode == _LOAD and addend == -4
    return kind == DISTANCE or (kind == CALL and instruction.is_branch)
