"""Runs one instruction, by the semantics of its group."""

from lanesmith.check.isa.x86_64 import control
from lanesmith.check.isa.x86_64.approximation import approximate, require_approximate
from lanesmith.check.isa.x86_64.cpu import DIRTY, XMM_BITS, Cpu
from lanesmith.check.isa.x86_64.forms import LEGACY
from lanesmith.check.isa.x86_64.instruction import Location, Register
from lanesmith.check.isa.x86_64.operands import Meaning, Operands
from lanesmith.check.isa.x86_64.permutations import PERMUTATIONS
from lanesmith.check.isa.x86_64.scalar import SCALAR
from lanesmith.check.isa.x86_64.transfers import TRANSFERS
from lanesmith.check.isa.x86_64.vector import VECTOR
from lanesmith.check.symex.machine import Branch, Stuck, Unmodelled
from lanesmith.check.terms.term import Taint
from lanesmith.check.verdicts import MEMORY, Fault

_IDLE = ("nop", "endbr64", "pause", "lfence", "mfence", "sfence")
_NOT_FOLLOWED = ("int3", "ud2", "call", "jmp")  # The last two, unless they have a label.

MEANINGS: dict[str, Meaning] = {
    **SCALAR,
    **TRANSFERS,
    **PERMUTATIONS,
    **VECTOR,
    **dict.fromkeys(_IDLE, lambda _: None),
}


def step(cpu: Cpu) -> Branch | None:
    address, program = cpu.pc, cpu.program
    if not program.holds_code(address):
        raise Fault(MEMORY, "runs on past the end of the code", program.start_of(address.moved(-1)))
    instruction = program.instructions[address]
    if address in program.obscured:
        raise Stuck("the checker cannot tell what the linker makes of this instruction", address)
    if instruction.name in _NOT_FOLLOWED and not instruction.is_branch:
        raise Stuck(f"the checker cannot follow `{instruction.text()}`", address)
    if not instruction.is_known:
        raise Stuck(f"the checker has no semantics for `{instruction.name}`", address)
    operands = Operands(cpu, instruction)
    if instruction.name == "ret":
        return control.leave(cpu)
    if instruction.is_branch:
        try:
            return control.branch(operands)
        except Unmodelled:
            raise Stuck(f"the checker cannot follow `{instruction.name}` here", address) from None
    if program.is_through_the_got(address):
        require_approximate(operands)
        operands.set(0, cpu.unknown(f"the address loaded at {address}", 64, Taint.PUBLIC))
    else:
        _compute(operands)
    cpu.pc = address.moved(instruction.size)
    return None


def _compute(operands: Operands) -> None:
    if operands.element:
        _before_vectors(operands)
    try:
        MEANINGS.get(operands.instruction.name, approximate)(operands)
    except Unmodelled:
        approximate(operands)


def _before_vectors(operands: Operands) -> None:
    cpu, opcode = operands.cpu, operands.instruction.form.opcode
    if opcode.encoding == LEGACY:
        control.require_clean(cpu, "runs an instruction in the legacy SSE encoding")
    for operand in operands.all:
        if isinstance(operand, Location) and (mask := operands.mask(_elements(operands))):
            cpu.memory.require_public(mask, "the mask of a memory access", cpu.pc)
        register = operand.indexer if isinstance(operand, Location) else operand
        # SSE cannot name registers 16 to 31, so they do it no harm.
        if isinstance(register, Register) and register.bits > XMM_BITS and register.number < 16:
            cpu.lazy_flags[DIRTY] = cpu.pool.constant(1, 1)


def _elements(operands: Operands) -> int:
    """How many bits of its mask an instruction reads."""
    slots = operands.instruction.form.slots
    return next(slot.bits for slot in slots if slot.place not in "KX") // operands.element
