"""From bytes to what the analysis needs to know about an instruction, on any core."""

import re
from functools import lru_cache

import capstone

from lanesmith.isa.decoded import Decoded, Effects, Flow
from lanesmith.isa.decoder import McaTarget
from lanesmith.isa.x86_64 import idioms
from lanesmith.isa.x86_64.effects import access_of, effects_of, fitted, unknown_effects
from lanesmith.isa.x86_64.instructions import UNDECODED, Row, row_of
from lanesmith.isa.x86_64.lengths import undecoded_length
from lanesmith.isa.x86_64.operands import GENERAL, VECTOR, Operand, parse_operands
from lanesmith.isa.x86_64.steps import steps_of

_LONGEST = 15
_ORIGIN = 1 << 40  # Far from zero, so that no branch target wraps around.
_EVEX = 0x62
# Intel's syntax is parsed. AT&T's is shown, since that is what most files are written in.
_INTEL = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
_ATT = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
_ATT.syntax = capstone.CS_OPT_SYNTAX_ATT
_IDLE_PREFIX = re.compile(r"^(notrack|bnd|repz?) (?=ret|j|call)")
_STOPS = ("ret", "ud2", "int3", "hlt")


class X86Decoder:
    target = "x86_64"
    alignment = 1
    vector_registers = frozenset(VECTOR)
    general_registers = frozenset(GENERAL)
    mca_target = McaTarget(triple="x86_64", nop="nop", probe="addq $1, %rax")

    def decode(self, code: bytes, offset: int) -> Decoded:
        window = code[offset : offset + _LONGEST]
        found = next(_INTEL.disasm_lite(window, _ORIGIN, 1), None)
        if found is None:
            size = undecoded_length(window)
            return Decoded(
                size=size,
                mnemonic=UNDECODED,
                operands=", ".join(f"{byte:#04x}" for byte in window[:size]),
                steps=None,
                effects=unknown_effects(()),
            )
        _, size, mnemonic, text = found
        return _decoded(window[:size], _IDLE_PREFIX.sub("", mnemonic), text)

    def mca_text(self, instruction: Decoded) -> str:
        if instruction.flow is not Flow.NEXT:
            return "jmp ."
        if instruction.is_hint or instruction.mnemonic == UNDECODED:
            return self.mca_target.nop
        return instruction.text

    def mca_stand_in(self, instruction: Decoded, mnemonic: str) -> str | None:
        return None

    def mca_split_write_back(self, instruction: Decoded) -> tuple[str, str] | None:
        return None


@lru_cache(maxsize=1 << 16)
def _decoded(code: bytes, mnemonic: str, text: str) -> Decoded:
    _, _, spelling, shown = next(_ATT.disasm_lite(code, _ORIGIN, 1))
    operands = parse_operands(text)
    row = _row(mnemonic, operands)
    if row is None or row.timing_class is None:
        return Decoded(
            size=len(code),
            mnemonic=mnemonic,
            spelling=spelling,
            operands=shown,
            steps=row and (),
            effects=Effects() if row else unknown_effects(operands),
            flow=Flow.STOP if mnemonic in _STOPS else Flow.NEXT,
        )
    effects, access = effects_of(row, mnemonic, operands), access_of(row, mnemonic, operands)
    stack = idioms.stack_use(access, effects)
    flow = _flow(row, mnemonic, operands)
    target = operands[0].immediate if flow not in (Flow.NEXT, Flow.STOP) else None
    return Decoded(
        size=len(code),
        mnemonic=mnemonic,
        spelling=spelling,
        operands=shown,
        steps=steps_of(row, mnemonic, operands, access),
        effects=effects,
        flow=flow,
        displacement=None if target is None else target - _ORIGIN,
        address=None if target is None else shown,
        accesses_memory=access is not None,
        is_store=access is not None and access.stores,
        stack=stack,
        access=access,
        extension="avx512" if code[0] == _EVEX or mnemonic.startswith("k") else None,
        upper_halves=idioms.upper_halves(mnemonic, operands),
        elimination=idioms.elimination(mnemonic, operands),
        fuses_with_branch=idioms.fuses_with_branch(mnemonic, access),
        count=idioms.count(mnemonic, operands, stack),
        exchanges=mnemonic == "xchg" and len(set(effects.writes)) == 2,
        branches_if_nonzero=mnemonic == "jne",
        right_shift=idioms.right_shift(mnemonic, operands),
        sha256_rounds=2 if mnemonic == "sha256rnds2" else 0,
    )


def _row(mnemonic: str, operands: tuple[Operand, ...]) -> Row | None:
    """MMX, the system's registers and the string instructions reuse mnemonics."""
    row = row_of(mnemonic)
    is_foreign = Operand() in operands or sum(bool(each.memory) for each in operands) > 1
    return None if row is None or is_foreign else fitted(row, mnemonic, operands)


def _flow(row: Row, mnemonic: str, operands: tuple[Operand, ...]) -> Flow:
    if row.timing_class != "branch":
        return Flow.NEXT
    if mnemonic == "jmp":
        return Flow.INDIRECT if operands[0].immediate is None else Flow.JUMP
    return {"call": Flow.CALL, "ret": Flow.STOP}.get(mnemonic, Flow.CONDITIONAL)
