"""The general registers as a target of their own, for kernels with one lane.

In an operand pattern, {r} is the registers' prefix: w or x.
"""

from collections.abc import Callable
from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Operation, Role
from lanesmith.ir.lanes import Shape
from lanesmith.targets.aarch64.frame import frame, require_frame
from lanesmith.targets.aarch64.registers import CARRIERS, GENERAL, general_registers_in
from lanesmith.targets.aarch64.stack import MAX_STACK_BYTES
from lanesmith.targets.base import Absorption, Instruction, Target, directly

_UNARY = "{r}{d}, {r}{0}"
_BINARY = "{r}{d}, {r}{0}, {r}{1}"


def _alu(name: str, operands: str, meaning: ops.Meaning | None) -> Instruction:
    return Instruction(name, meaning=meaning, timing_class="scalar_alu", operands=operands)


def _joining(name: str, op: Operation) -> Instruction:
    return replace(_alu(name, _BINARY, op.meaning), associative=True)


def _load(role: Role) -> Instruction:
    return Instruction("ldr", role, timing_class="scalar_load", operands="{r}{d}, {address}")


def _store(role: Role) -> Instruction:
    return Instruction("str", role, timing_class="scalar_store", operands="{r}{0}, {address}")


def _with_shifted_operand(join: Instruction, shift: Instruction) -> Absorption:
    def meaning(shape: Shape, count: int, total: int, word: int) -> int:
        return join.apply(shape, 0, total, shift.apply(shape, count, word))

    operands = f"{_BINARY}, {shift.name} #{{i}}"
    kind = "scalar_complex" if join is ADD else "scalar_shifted_logic"
    fused = Instruction(join.name, meaning=meaning, timing_class=kind, operands=operands)
    return Absorption(fused, directly(fused))


def _logic(name: str, function: Callable[[int, int], int]) -> Instruction:
    return _alu(name, _BINARY, ops.bitwise(function))


ADD = _joining("add", ops.ADD)
AND = _joining("and", ops.AND)
ORR = _joining("orr", ops.OR)
EOR = _joining("eor", ops.XOR)
BIC = _logic("bic", lambda x, y: x & ~y)
ORN = _logic("orn", lambda x, y: x | ~y)
EON = _logic("eon", lambda x, y: x ^ ~y)
LSL = _alu("lsl", _UNARY + ", #{i}", ops.SHL.meaning)
LSR = _alu("lsr", _UNARY + ", #{i}", ops.SHR.meaning)
ROR = _alu("ror", _UNARY + ", #{i}", ops.ROTR.meaning)
LDR = _load(Role.LOAD)
STR = _store(Role.STORE)
BLOCK_PARAM = Instruction("enter", Role.BLOCK_PARAM, timing_class="scalar_alu", operands="")
YIELD = Instruction("leave", Role.YIELD, timing_class="scalar_alu", operands="")

AARCH64_SCALAR = Target(
    name="aarch64",
    needs="Needs only base ARMv8.0.",
    vector_bits=64,
    registers=GENERAL.usable,
    rules={
        ops.LOAD: directly(LDR),
        ops.STORE: directly(STR),
        ops.BLOCK_PARAM: directly(BLOCK_PARAM),
        ops.YIELD: directly(YIELD),
        ops.ADD: directly(ADD),
        ops.SUB: directly(_alu("sub", _BINARY, ops.SUB.meaning)),
        ops.SHL: directly(LSL),
        ops.SHR: directly(LSR),
        ops.SWAP_BYTES: directly(_alu("rev", _UNARY, ops.SWAP_BYTES.meaning)),
    },
    rotate_forms={"ror": directly(ROR)},
    logic=(
        (AND, 2),
        (ORR, 2),
        (EOR, 2),
        (BIC, 2),
        (ORN, 2),
        (EON, 2),
        (_alu("mvn", _UNARY, ops.NOT.meaning), 1),
    ),
    absorptions={
        (join, shift): _with_shifted_operand(join, shift)
        for join in (ADD, AND, ORR, EOR)
        for shift in (LSL, LSR, ROR)
        if (join, shift) != (ADD, ROR)  # Arithmetic has no rotated operand.
    },
    load=LDR,
    store=STR,
    constant=_load(Role.CONSTANT),
    copy=_alu("mov", _UNARY, None),
    spill=_store(Role.SPILL),
    fill=_load(Role.FILL),
    frame=frame,
    require_frame=require_frame,
    stack_bytes=MAX_STACK_BYTES,
    registers_in=general_registers_in,
    carriers=CARRIERS,
    rotated_logic={
        logic: _with_shifted_operand(logic, ROR).instruction
        for logic in (AND, ORR, EOR, BIC, ORN, EON)
    },
)
