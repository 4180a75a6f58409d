"""The registers in which System V passes values, and all that a function must preserve."""

from collections.abc import Sequence

from lanesmith.check.isa.x86_64.cpu import DIRECTION, Cpu
from lanesmith.check.isa.x86_64.instruction import RAX, RBP, RBX, RCX, RDI, RDX, RSI
from lanesmith.check.isa.x86_64.program import Program
from lanesmith.check.symex.memory import Memory
from lanesmith.check.symex.stack import StackRules
from lanesmith.check.terms.term import Term
from lanesmith.toolchain.elf import Address

ARGUMENT_REGISTERS = {"rdi": RDI, "rsi": RSI, "rdx": RDX, "rcx": RCX, "r8": 8, "r9": 9}
STACK_RULES = StackRules(return_bytes=8, red_zone=128, most_arguments=10)

_SAVED = (RBX, RBP, 12, 13, 14, 15)


def enter(
    program: Program, entry: Address, arguments: Sequence[Term], memory: Memory, word_bits: int
) -> Cpu:
    cpu = Cpu(memory.stack.origin.pool, program, memory, entry, word_bits)
    for number, value in zip(ARGUMENT_REGISTERS.values(), arguments, strict=False):
        cpu.set_r(number, value)
    return cpu


def result(cpu: Cpu) -> Term:
    return cpu.r(RAX)


def callee_saved(cpu: Cpu) -> dict[str, tuple[Term, Term]]:
    """The return checks rsp. No known instruction changes the controls of MXCSR or of the x87."""
    kept = {cpu.at_entry(n).name: (cpu.r(n), cpu.at_entry(n)) for n in _SAVED}
    direction = cpu.flag(DIRECTION)
    return kept | {"the direction flag": (direction, direction.like(0))}
