"""Instructions as llvm-mca is shown them. This text is for timing only and is never run."""

from lanesmith.isa.aarch64.instructions import UNDECODED
from lanesmith.isa.aarch64.operands import parse_operands, registers_in
from lanesmith.isa.decoded import Decoded, Flow
from lanesmith.isa.decoder import McaTarget

TARGET = McaTarget(triple="aarch64", nop="nop", probe="add x0, x0, #1")

_STAND_INS = {
    "urshr": "urshr {result}.{words}, {first}.{words}, #1",
    "uaba": "uaba {result}.{words}, {first}.{words}, {last}.{words}",
    "trn1": "trn1 {result}.{words}, {first}.{words}, {last}.{words}",
    "sri": "sri {result}.{words}, {first}.{words}, #1",
    "bsl": "bsl {result}.{bytes}, {first}.{bytes}, {last}.{bytes}",
}


def plain(instruction: Decoded) -> str:
    """The instruction without its address. llvm-mca would charge a call 100 cycles."""
    if instruction.flow is not Flow.NEXT:
        return "b ."
    if instruction.is_hint or instruction.mnemonic in ("adr", "adrp", UNDECODED):
        return TARGET.nop
    if instruction.address is not None:
        return f"{instruction.mnemonic} {parse_operands(instruction.operands)[0].text}, ."
    return instruction.text


def stand_in(instruction: Decoded, mnemonic: str) -> str | None:
    """`mnemonic` on the same registers, if the instruction is from vectors to a vector."""
    registers = registers_in(parse_operands(instruction.operands))
    if len(registers) < 2 or not all(register.is_vector for register in registers):
        return None
    full = registers[0].is_full_vector
    return _STAND_INS[mnemonic].format(
        result=registers[0].name,
        first=registers[1].name,
        last=registers[-1].name,
        words="4s" if full else "2s",
        bytes="16b" if full else "8b",
    )


def split_write_back(instruction: Decoded) -> tuple[str, str] | None:
    """A pre- or post-indexed load or store as a plain one and an addition."""
    if not instruction.effects.advances:
        return None
    base = instruction.effects.advances[0]
    *others, last = (operand.text for operand in parse_operands(instruction.operands))
    if last.endswith("!"):
        data, step = others, last.removesuffix("]!").partition(", ")[2] or "#0"
    else:
        data, step = others[:-1], last
    return f"{instruction.mnemonic} {', '.join(data)}, [{base}]", f"add {base}, {base}, {step}"
