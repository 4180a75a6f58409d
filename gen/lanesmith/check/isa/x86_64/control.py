"""What branches, calls and returns do, and what a loop's proof asks about the code to come."""

from lanesmith.check.isa import calls
from lanesmith.check.isa.x86_64.claims import VZEROUPPER
from lanesmith.check.isa.x86_64.cpu import DIRTY, Cpu
from lanesmith.check.isa.x86_64.flags import condition, set_only
from lanesmith.check.isa.x86_64.operands import Operands
from lanesmith.check.isa.x86_64.transfers import pop, push
from lanesmith.check.symex.machine import Branch, Stuck
from lanesmith.check.terms.term import Taint, Term
from lanesmith.check.verdicts import Fault, Undecided
from lanesmith.toolchain.elf import Address

_ENDS_FLAGS = ("cmp", "test", "add", "sub", "and", "or", "xor", "inc", "dec", "jmp", "ret")
_SCRATCH = (10, 11)  # The dynamic linker may use them on its way to a function.


def branch(operands: Operands) -> Branch:
    cpu, name = operands.cpu, operands.instruction.name
    taken = cpu.pool.constant(1, 1) if name in ("jmp", "call") else condition(cpu, name[1:])
    cpu.memory.require_public(taken := cpu.memory.defined(taken), "the branch", cpu.pc)
    target, following = operands.label, cpu.pc.moved(operands.instruction.size)
    if not cpu.program.holds_code(target):
        raise Stuck("it branches to where no instruction starts", cpu.pc)
    relocation = cpu.program.relocations.get(cpu.pc)
    if relocation and relocation.symbol.is_preemptible:
        set_only(cpu, {})
        for number in _SCRATCH:
            taint = max(cpu.r(number).taint, Taint.LEFTOVER)
            cpu.set_r(number, cpu.unknown("what the linker left", 64, taint, [cpu.r(number)]))
    if name == "call":
        calls.enter(cpu, following)
        push(cpu, _return_address(cpu, following))
    return Branch(taken, target, following)


def _return_address(cpu: Cpu, address: Address) -> Term:
    """Like a saved register, it is of no use to the code, and no array overlaps it."""
    return cpu.pool.variable(f"the return to {address}", 64, Taint.LEFTOVER)


def leave(cpu: Cpu) -> Branch | None:
    """Returns must pair with calls, as a shadow stack demands."""
    if cpu.calls:
        return calls.leave(cpu, pop(cpu), _return_address(cpu, cpu.calls[-1]))
    require_clean(cpu, "returns")
    # No store may reach the caller's return address, so it is enough that sp points at it.
    return calls.leave(cpu, cpu.sp, cpu.memory.stack.origin)


def require_clean(cpu: Cpu, doing: str) -> None:
    is_dirty = cpu.flag(DIRTY).value
    failure = Fault if is_dirty else Undecided
    if is_dirty != 0 and not any(type(each) is failure for each in cpu.lapses):
        message = (
            f"{doing} while the upper halves of ymm0-15 {'are' if is_dirty else 'may be'} in use, "
            "which stalls SSE code; put `vzeroupper` before it"
        )
        cpu.lapses.append(failure(VZEROUPPER, message, cpu.pc))


def _name_at(cpu: Cpu, address: Address) -> str:
    """Empty unless the instruction can be run."""
    is_plain = cpu.program.holds_code(address) and address not in cpu.program.obscured
    instruction = cpu.program.instructions[address] if is_plain else None
    return instruction.name if instruction and instruction.is_known else ""


def skip_padding(cpu: Cpu) -> None:
    while _name_at(cpu, cpu.pc) == "nop":
        cpu.pc = cpu.pc.moved(cpu.program.instructions[cpu.pc].size)


def is_at_jump(cpu: Cpu) -> bool:
    return _name_at(cpu, cpu.pc).startswith("j")


def tests_flags_again(cpu: Cpu) -> bool:
    address = cpu.pc
    while (name := _name_at(cpu, address)) and name not in _ENDS_FLAGS and name[0] != "j":
        address = address.moved(cpu.program.instructions[address].size)
    return name.startswith("j") and name != "jmp"
