"""What branches, calls and returns do, and the hints that sign a return address."""

from lanesmith.check.isa import calls
from lanesmith.check.isa.aarch64.cpu import Cpu
from lanesmith.check.isa.aarch64.decode import INSTRUCTION_BYTES, Instruction
from lanesmith.check.isa.aarch64.operands import LINK, SP, immediate
from lanesmith.check.isa.aarch64.scalar import condition
from lanesmith.check.symex.machine import Branch, Stuck, Unmodelled
from lanesmith.check.terms.sums import distance
from lanesmith.check.terms.term import Taint, Term
from lanesmith.check.verdicts import SAVED, Fault

_BRANCH_RELOCATIONS = ("JUMP26", "CALL26", "CONDBR19", "TSTBR14")


def hint(cpu: Cpu, name: str | None) -> None:
    """What follows must be right both where the core acts on it, and where it skips it."""
    if name is None:
        raise Stuck("a newer core may give this hint a meaning", cpu.pc)
    if name == "xpaclri":
        cpu.havoc(LINK)
    elif name.startswith(("pac", "aut")):
        if (depth := distance(cpu.sp, cpu.at_entry(SP))) is None:
            raise Stuck(f"the checker cannot tell what sp is at `{name}`", cpu.pc)
        pointer, key = cpu.x(LINK), name[4]
        if name.startswith("aut"):
            if (signing := cpu.signed.get(pointer)) is None or signing[:2] != (key, depth):
                raise Fault(SAVED, "x30 was not signed with this key and this sp", cpu.pc)
            cpu.set_x(LINK, signing[2])
        elif distance(pointer, _return_address(cpu)) == 0:
            name = f"term {pointer.number} signed with {key} at {depth}"
            cpu.set_x(LINK, cpu.pool.variable(name, 64, Taint.LEFTOVER))
            cpu.signed[cpu.x(LINK)] = key, depth, pointer
        else:
            cpu.havoc(LINK)


def branch(cpu: Cpu, instruction: Instruction) -> Branch | None:
    _, mnemonic, operands = instruction
    always = cpu.pool.constant(1, 1)
    if mnemonic == "ret":
        address = cpu.get(operands[0]) if operands else cpu.x(LINK)
        return calls.leave(cpu, address, _return_address(cpu))
    if mnemonic in ("b", "bl"):
        taken = always
    elif mnemonic.startswith("b."):
        taken = condition(cpu, mnemonic[2:])
    elif mnemonic in ("cbz", "cbnz"):
        taken = cpu.get(operands[0]).equals(0) ^ int(mnemonic == "cbnz")
    elif mnemonic in ("tbz", "tbnz"):
        taken = cpu.get(operands[0]).bits(immediate(operands[1]), 1) ^ int(mnemonic == "tbz")
    else:
        raise Unmodelled
    taken = cpu.memory.defined(taken)
    cpu.memory.require_public(taken, "the branch", cpu.pc)
    target = cpu.label(operands[-1], *_BRANCH_RELOCATIONS)
    if cpu.pc in cpu.program.relocations:
        for number in (16, 17):  # The linker may put a veneer in between.
            cpu.havoc(number)
    if mnemonic == "bl":
        calls.enter(cpu, cpu.pc.moved(INSTRUCTION_BYTES))
        cpu.set_x(LINK, cpu.address_of(cpu.calls[-1]))
    return Branch(taken, target, cpu.pc.moved(INSTRUCTION_BYTES))


def _return_address(cpu: Cpu) -> Term:
    return cpu.address_of(cpu.calls[-1]) if cpu.calls else cpu.at_entry(LINK)
