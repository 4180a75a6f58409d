"""From a 32-bit word to what the analysis needs to know about it, on any core."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import capstone

from lanesmith.isa.aarch64.effects import Effects, effects_of, is_scalable, unknown_effects
from lanesmith.isa.aarch64.instructions import row_of
from lanesmith.isa.aarch64.operands import Operand, parse_operands
from lanesmith.isa.aarch64.steps import Step, steps_of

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
        return self.steps == (Step("branch"),)

    @property
    def is_store(self) -> bool:
        row = row_of(self.mnemonic)
        return bool(row and row.is_store)

    @property
    def accesses_memory(self) -> bool:
        row = row_of(self.mnemonic)
        loads = row and (row.is_load or row.scalar == "scalar_atomic")
        return self.is_store or bool(loads) or self.mnemonic[:3] == "prf"


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> Decoded:
    found = next(_DISASSEMBLER.disasm_lite(word.to_bytes(4, "little"), _ORIGIN), None)
    if found is None:
        return Decoded(UNDECODED, (Operand(f"{word:#010x}", ()),), None, unknown_effects(()))
    _, _, mnemonic, operand_text = found
    operands = parse_operands(operand_text)
    if word & _HINT_MASK == _HINT:
        return Decoded(mnemonic, operands, (), _NO_EFFECTS)
    row = row_of(mnemonic)
    flow = _FLOWS.get(mnemonic, Flow.CONDITIONAL if row and row.scalar == "branch" else Flow.NEXT)
    displacement = None
    if flow in (Flow.JUMP, Flow.CONDITIONAL) or mnemonic == "bl":
        displacement = int(operands[-1].text.lstrip("#"), 0) - _ORIGIN
    if row is None or is_scalable(operands):
        return Decoded(mnemonic, operands, None, unknown_effects(operands), flow, displacement)
    steps, effects = steps_of(row, mnemonic, operands), effects_of(row, mnemonic, operands)
    return Decoded(mnemonic, operands, steps, effects, flow, displacement)
