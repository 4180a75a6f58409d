"""The faults that show in an object file without running it."""

import re
from collections.abc import Iterator

from lanesmith.check.isa.aarch64 import contents, notes
from lanesmith.check.isa.aarch64.claims import X18
from lanesmith.check.isa.aarch64.program import Program, Relocation
from lanesmith.check.verdicts import (
    BRANCH_PROTECTION,
    CONTENTS,
    RELOCATIONS,
    STACK_NOTE,
    TABLES,
    Fault,
    Undecided,
)
from lanesmith.toolchain.elf import Address

CHECKS = (X18, BRANCH_PROTECTION, STACK_NOTE, TABLES, RELOCATIONS, CONTENTS)
_LANDING_PADS = ("paciasp", "pacibsp", "bti c", "bti jc")
_FEATURES = {notes.PROPERTIES: notes.note_features, notes.ATTRIBUTES: notes.attribute_features}
_SHORT_REACH = (
    "ADR_PREL_LO21",
    "LD_PREL_LO19",
    "CONDBR19",
    "TSTBR14",
    "PREL16",
    "LD64_GOTPAGE_LO15",
)
_THROUGH_THE_LOADER = ("CALL26", "JUMP26", "ADR_GOT_PAGE", "LD64_GOT_LO12_NC")
_UNKNOWN = "is not one that is known to hold in every link"


def in_file(program: Program) -> Iterator[Fault]:
    yield from _in_code(program)
    yield from in_tables(program)
    yield from contents.in_code(program)


def in_tables(program: Program) -> Iterator[Fault]:
    """The faults in which two objects with the same code can differ."""
    yield from _in_protection(program)
    yield from _in_relocations(program)
    yield from contents.in_tables(program)


def _in_code(program: Program) -> Iterator[Fault]:
    for address in program.addresses():
        if program.is_data(address):
            yield Fault(TABLES, "data in a code section breaks execute-only memory", address)
    for address in program.instructions:
        instruction = program.instruction(address)
        if re.search(r"\b[xw]18\b", str(instruction)):
            yield Fault(X18, "x18 belongs to the platform on macOS, Windows and Android", address)
        is_literal = instruction.mnemonic.startswith("ld") and instruction.distance is not None
        if is_literal and address not in program.relocations:
            yield Fault(TABLES, "a load from the code breaks execute-only memory", address)


def _in_protection(program: Program) -> Iterator[Fault]:
    for name, address in program.functions().items():
        if program.instruction(address).hint not in _LANDING_PADS:
            yield Fault(
                BRANCH_PROTECTION, f"{name} has no landing pad; begin it with `hint #34`", address
            )
    sections = [section for section in program.sections.values() if contents.role_of(section)]
    marks = [(s.name, _FEATURES[s.name](s.contents)) for s in sections if s.name in _FEATURES]
    for name, features in marks or [(notes.PROPERTIES, 0)]:
        if features is None:
            yield Undecided(BRANCH_PROTECTION, f"the checker cannot read {name}")
        elif not features & notes.BTI:
            yield Fault(
                BRANCH_PROTECTION,
                f"without the BTI bit in {name}, the whole program loses protection",
            )
    stacks = [each for each in program.every_section if each.name == ".note.GNU-stack"]
    if not stacks or any(stack.is_code for stack in stacks):
        yield Fault(STACK_NOTE, 'the file needs `.section .note.GNU-stack, "", %progbits`')


def _in_relocations(program: Program) -> Iterator[Fault]:
    for address, relocation in program.relocations.items():
        if problem := _problem(program, address, relocation):
            kind, symbol, target = relocation
            name = symbol.name or (symbol.address and program.sections[target.section].name)
            where = address if program.sections[address.section].is_code else None
            failure = Undecided if problem == _UNKNOWN else Fault
            yield failure(RELOCATIONS, f"the {kind.name} reference to {name} {problem}", where)


def _problem(program: Program, address: Address, relocation: Relocation) -> str:
    (name, _, alignment, is_known), symbol, target = relocation
    section = program.sections[address.section]
    if name.startswith(("ABS", "MOVW")):
        return "" if name == "ABS64" and section.is_writable else "needs a text relocation"
    is_for_data = name.startswith("PREL")
    if not is_known or address in program.obscured or not (section.is_code or is_for_data):
        return _UNKNOWN
    if name in _THROUGH_THE_LOADER or section.name in (".eh_frame", ".sframe"):
        return ""
    if symbol.is_weak or symbol.is_resolver:
        return "may lead to another file's definition; make the symbol an ordinary local one"
    if symbol.is_preemptible:
        return "cannot be used in a shared object; make the symbol local or hidden"
    if name in _SHORT_REACH:
        return "may not reach in a big program; use adrp"
    if symbol.address and (program.sections[target.section].alignment | target.offset) % alignment:
        return f"links only where its target is aligned to {alignment} bytes; use .balign"
    return ""
