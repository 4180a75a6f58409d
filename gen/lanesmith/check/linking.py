"""The faults that show in an object file without running it."""

import re
from collections.abc import Iterator

from lanesmith.check import contents, notes
from lanesmith.check.program import Program, Relocation
from lanesmith.check.verdicts import (
    BTI,
    CONTENTS,
    RELOCATIONS,
    STACK_NOTE,
    TABLES,
    X18,
    Fault,
    Findings,
    Place,
    Undecided,
)

CHECKS = (X18, BTI, STACK_NOTE, TABLES, RELOCATIONS, CONTENTS)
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


def inspect(program: Program) -> Findings:
    findings = Findings(set(CHECKS))
    for fault in (*_in_code(program), *in_tables(program), *contents.in_code(program)):
        findings.add(fault)
    return findings


def in_tables(program: Program) -> Iterator[Fault]:
    """The faults in which two objects with the same code can differ."""
    yield from _in_protection(program)
    yield from _in_relocations(program)
    yield from contents.in_tables(program)


def _in_code(program: Program) -> Iterator[Fault]:
    for place in program.places():
        if program.is_data(place):
            yield Fault(TABLES, "data in a code section breaks execute-only memory", place)
    for place in program.instructions:
        instruction = program.instruction(place)
        if re.search(r"\b[xw]18\b", str(instruction)):
            yield Fault(X18, "x18 belongs to the platform on macOS, Windows and Android", place)
        is_literal = instruction.mnemonic.startswith("ld") and instruction.distance is not None
        if is_literal and place not in program.relocations:
            yield Fault(TABLES, "a load from the code breaks execute-only memory", place)


def _in_protection(program: Program) -> Iterator[Fault]:
    for name, place in program.functions().items():
        if program.instruction(place).hint not in _LANDING_PADS:
            yield Fault(BTI, f"{name} has no landing pad; begin it with `hint #34`", place)
    sections = [section for section in program.sections.values() if contents.role_of(section)]
    marks = [(s.name, _FEATURES[s.name](s.contents)) for s in sections if s.name in _FEATURES]
    for name, features in marks or [(notes.PROPERTIES, 0)]:
        if features is None:
            yield Undecided(BTI, f"the checker cannot read {name}")
        elif not features & notes.BTI:
            yield Fault(BTI, f"without the BTI bit in {name}, the whole program loses protection")
    stacks = [each for each in program.every_section if each.name == ".note.GNU-stack"]
    if not stacks or any(stack.is_code for stack in stacks):
        yield Fault(STACK_NOTE, 'the file needs `.section .note.GNU-stack, "", %progbits`')


def _in_relocations(program: Program) -> Iterator[Fault]:
    for place, relocation in program.relocations.items():
        if problem := _problem(program, place, relocation):
            kind, symbol, target = relocation
            name = symbol.name or (symbol.place and program.sections[target.section].name)
            where = place if program.sections[place.section].is_code else None
            failure = Undecided if problem == _UNKNOWN else Fault
            yield failure(RELOCATIONS, f"the {kind.name} reference to {name} {problem}", where)


def _problem(program: Program, place: Place, relocation: Relocation) -> str:
    (name, _, alignment, is_known), symbol, target = relocation
    section = program.sections[place.section]
    if name.startswith(("ABS", "MOVW")):
        return "" if name == "ABS64" and section.is_writable else "needs a text relocation"
    is_for_data = name.startswith("PREL")
    if not is_known or place in program.obscured or not (section.is_code or is_for_data):
        return _UNKNOWN
    if name in _THROUGH_THE_LOADER or section.name in (".eh_frame", ".sframe"):
        return ""
    if symbol.is_weak or symbol.is_resolver:
        return "may lead to another file's definition; make the symbol an ordinary local one"
    if symbol.is_preemptible:
        return "cannot be used in a shared object; make the symbol local or hidden"
    if name in _SHORT_REACH:
        return "may not reach in a big program; use adrp"
    if symbol.place and (program.sections[target.section].alignment | target.offset) % alignment:
        return f"links only where its target is aligned to {alignment} bytes; use .balign"
    return ""
