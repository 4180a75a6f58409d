"""What a loop's proof asks about the instructions that come next."""

from lanesmith.check.isa.aarch64.cpu import Cpu
from lanesmith.check.isa.aarch64.decode import INSTRUCTION_BYTES

_ENDS_FLAGS = ("cmp", "cmn", "tst", "adds", "subs", "ands", "b", "ret")


def skip_padding(cpu: Cpu) -> None:
    program = cpu.program
    while program.holds_code(cpu.pc) and program.instruction(cpu.pc).mnemonic == "nop":
        if cpu.pc in program.obscured:
            return
        cpu.pc = cpu.pc.moved(INSTRUCTION_BYTES)


def is_at_jump(cpu: Cpu) -> bool:
    program = cpu.program
    return program.holds_code(cpu.pc) and program.instruction(cpu.pc).mnemonic.split(".")[0] == "b"


def tests_flags_again(cpu: Cpu) -> bool:
    address = cpu.pc
    while cpu.program.holds_code(address):
        mnemonic = cpu.program.instruction(address).mnemonic
        if mnemonic.startswith("b.") or mnemonic in _ENDS_FLAGS:
            return mnemonic.startswith("b.")
        address = address.moved(INSTRUCTION_BYTES)
    return False
