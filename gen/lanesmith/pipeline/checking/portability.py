"""The claims that only an assembler can judge."""

import re
from pathlib import Path

from lanesmith.analysis.assembler import (
    Rejected,
    Source,
    assemble_with,
    elf_assemblers,
    errors_in,
    every_assembler,
)
from lanesmith.check.program import Instruction, Program
from lanesmith.check.verdicts import ASSEMBLERS, BASE, Fault, Place
from lanesmith.errors import LanesmithError
from lanesmith.pipeline.checking.objects import first_difference

# Base instructions that would not assemble again as they are printed, like those with a label.
_MISPRINTED = ("bfc", "prfm", "prfum")
_BASE_ARCHITECTURE = ".arch armv8-a+nocrypto+nocrc"
_UNPRIVILEGED_REGISTERS = {"nzcv", "fpcr", "fpsr", "tpidr_el0"}


def require_assemblers() -> None:
    for assembler in every_assembler():
        if not assembler.command:
            raise LanesmithError(
                f"{assembler.name} is needed to check that the file assembles everywhere; install "
                f"it with: sudo apt-get install {assembler.package}, or pass --skip {ASSEMBLERS}"
            )


def assembler_fault(source: Source, program: Program) -> Fault | None:
    for assembler in every_assembler():
        try:
            other = assemble_with(assembler, source)
        except Rejected as rejection:
            first = next(iter(errors_in(rejection.complaint, source.path)), "it gave no reason")
            return Fault(ASSEMBLERS, f"{assembler.name} refuses the file: {first}")
        if place := first_difference(program, other):
            message = f"{assembler.name} gives other bytes from here on, and those were not checked"
            return Fault(ASSEMBLERS, message, place)
    return None


def extension_fault(program: Program) -> Fault | None:
    """From the bytes, so that neither `.arch` nor `.inst` can slip an instruction past."""
    places: dict[str, Place] = {}
    for place in program.instructions:
        instruction = program.instruction(place)
        if objection := _objection(instruction):
            return Fault(BASE, objection, place)
        is_known = instruction.is_hint or instruction.mnemonic in _MISPRINTED
        if not is_known and instruction.distance is None:
            places.setdefault(str(instruction), place)
    lines = [_BASE_ARCHITECTURE, *places]
    try:
        assemble_with(elf_assemblers()[0], Source("\n".join(lines), Path("base.s")))
    except Rejected as rejection:
        number = re.search(r":(\d+):(?:\d+:)? error", rejection.complaint, re.IGNORECASE)
        first = places.get(lines[int(number[1]) - 1]) if number else None
        return Fault(BASE, "a core with only ARMv8.0 stops here with SIGILL", first)
    return None


def _objection(instruction: Instruction) -> str:
    if instruction.mnemonic == ".inst":
        return "this word is no ARMv8.0 instruction"
    if instruction.mnemonic in ("mrs", "msr") and not instruction.is_hint:
        register = instruction.operands[instruction.mnemonic == "mrs"].lower()
        if register not in _UNPRIVILEGED_REGISTERS:
            return f"the system register {register} may be closed to programs"
    return ""
