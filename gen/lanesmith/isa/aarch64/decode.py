"""From a 32-bit word to what the analysis needs to know about it, on any core."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import capstone

from lanesmith.isa.aarch64.classify import ATOMIC, BRANCH, LOAD, STORE, Step, classify
from lanesmith.isa.aarch64.effects import Effects, effects_of
from lanesmith.isa.aarch64.operands import Operand, parse_operands

INSTRUCTION_BYTES = 4
UNDECODED = ".inst"

_ORIGIN = 1 << 40  # Far from zero, so that no branch target wraps around.
_HINT_MASK, _HINT = 0xFFFFF01F, 0xD503201F
_NO_EFFECTS = Effects((), (), ())
_DISASSEMBLER = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_LITTLE_ENDIAN)


class Flow(Enum):
    NEXT = auto()
    CALL = auto()
    JUMP = auto()
    CONDITIONAL = auto()
    INDIRECT = auto()
    STOP = auto()  # A return or a trap.


_FLOWS = {
    "b": Flow.JUMP,
    **dict.fromkeys(("bl", "blr", "blraa", "blrab", "blraaz", "blrabz"), Flow.CALL),
    **dict.fromkeys(("br", "braa", "brab", "braaz", "brabz"), Flow.INDIRECT),
    **dict.fromkeys(("ret", "retaa", "retab", "eret", "brk", "hlt", "udf"), Flow.STOP),
}


@dataclass(frozen=True, eq=False)
class Decoded:
    """An instruction, apart from its address."""

    mnemonic: str
    operands: tuple[Operand, ...]
    steps: tuple[Step, ...] | None  # None if it has no class; empty for a hint such as nop.
    effects: Effects
    flow: Flow = Flow.NEXT
    displacement: int | None = None  # In bytes, of a direct branch.

    @property
    def text(self) -> str:
        return f"{self.mnemonic} {', '.join(operand.text for operand in self.operands)}".rstrip()

    @property
    def is_hint(self) -> bool:
        return self.steps == ()

    @property
    def is_branch(self) -> bool:
        return bool(BRANCH.fullmatch(self.mnemonic))

    @property
    def is_store(self) -> bool:
        return bool(STORE.fullmatch(self.mnemonic))

    @property
    def accesses_memory(self) -> bool:
        loads = LOAD.fullmatch(self.mnemonic) or ATOMIC.fullmatch(self.mnemonic)
        return self.is_store or bool(loads) or self.mnemonic[:3] == "prf"


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> Decoded:
    found = next(_DISASSEMBLER.disasm_lite(word.to_bytes(4, "little"), _ORIGIN), None)
    if found is None:
        return Decoded(UNDECODED, (Operand(f"{word:#010x}", ()),), None, effects_of(UNDECODED, ()))
    _, _, mnemonic, operand_text = found
    operands = parse_operands(operand_text)
    if word & _HINT_MASK == _HINT:
        return Decoded(mnemonic, operands, (), _NO_EFFECTS)
    flow = _FLOWS.get(mnemonic, Flow.CONDITIONAL if BRANCH.fullmatch(mnemonic) else Flow.NEXT)
    displacement = None
    if flow in (Flow.JUMP, Flow.CONDITIONAL) or mnemonic == "bl":
        displacement = int(operands[-1].text.lstrip("#"), 0) - _ORIGIN
    effects = effects_of(mnemonic, operands)
    steps = classify(mnemonic, operands) if effects.known else None
    return Decoded(mnemonic, operands, steps, effects, flow, displacement)
