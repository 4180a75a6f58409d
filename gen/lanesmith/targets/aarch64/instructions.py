"""The Advanced SIMD instructions that the generator emits.

In an operand pattern, {d} is the result and {0}, {1}, {2} are the arguments, as register numbers.
{t} is the lanes' arrangement and {g} that of a permutation's groups.
"""

from dataclasses import replace

from lanesmith.ir import ops
from lanesmith.ir.graph import Role
from lanesmith.ir.lanes import Shape
from lanesmith.targets.base import Instruction

_LANES = "v{d}.{t}, v{0}.{t}, v{1}.{t}"
_BITS = "v{d}.16b, v{0}.16b, v{1}.16b"
_BITS_UNARY = "v{d}.16b, v{0}.16b"
_GROUPS = "v{d}.{g}, v{0}.{g}, v{1}.{g}"


def _compute(name: str, kind: str, operands: str, meaning: ops.Meaning | None) -> Instruction:
    return Instruction(name, meaning=meaning, timing_class=kind, operands=operands)


def _associative(name: str, operands: str, meaning: ops.Meaning | None) -> Instruction:
    return replace(_compute(name, "vector_alu", operands, meaning), associative=True)


def _shift_accumulate(shape: Shape, count: int, total: int, vector: int) -> int:
    return shape.each(lambda t, x: t + (x >> count), total, vector)


def _shift_insert(shape: Shape, count: int, kept: int, vector: int) -> int:
    return shape.each(lambda k, x: k & ~(shape.lane_mask >> count) | x >> count, kept, vector)


def _multiply_accumulate(shape: Shape, lane: int, total: int, vector: int, factors: int) -> int:
    factor = shape.split(factors)[lane]
    return shape.each(lambda t, x: t + x * factor, total, vector)


def _choose(mask: int, where_set: int, where_clear: int) -> int:
    return mask & where_set | ~mask & where_clear


def _select(name: str, meaning: ops.Meaning) -> Instruction:
    operands = "v{d}.16b, v{1}.16b, v{2}.16b"
    return replace(_compute(name, "vector_select", operands, meaning), destructive=True)


def _shift_into(name: str, kind: str, meaning: ops.Meaning) -> Instruction:
    return replace(_compute(name, kind, "v{d}.{t}, v{1}.{t}, #{i}", meaning), destructive=True)


def _load(role: Role) -> Instruction:
    return Instruction("ldr", role, timing_class="vector_load", operands="q{d}, {address}")


def _store(role: Role) -> Instruction:
    return Instruction("str", role, timing_class="vector_store", operands="q{0}, {address}")


LDR = _load(Role.LOAD)
LDR_CONSTANT = _load(Role.CONSTANT)
LDR_FILL = _load(Role.FILL)
STR = _store(Role.STORE)
STR_SPILL = _store(Role.SPILL)

# These two mark where registers pass values on, and are not written out.
BLOCK_PARAM = Instruction("enter", Role.BLOCK_PARAM, timing_class="vector_alu", operands="")
YIELD = Instruction("leave", Role.YIELD, timing_class="vector_alu", operands="")

MOV = _compute("mov", "vector_alu", _BITS_UNARY, None)
ADD = _associative("add", _LANES, ops.ADD.meaning)
SUB = _compute("sub", "vector_alu", _LANES, ops.SUB.meaning)
AND = _associative("and", _BITS, ops.AND.meaning)
ORR = _associative("orr", _BITS, ops.OR.meaning)
EOR = _associative("eor", _BITS, ops.XOR.meaning)
MVN = _compute("mvn", "vector_alu", _BITS_UNARY, ops.NOT.meaning)
BIC = _compute("bic", "vector_alu", _BITS, ops.bitwise(lambda x, y: x & ~y))
ORN = _compute("orn", "vector_alu", _BITS, ops.bitwise(lambda x, y: x | ~y))

# One selection in three spellings, which differ in the argument that they overwrite.
BIT = _select("bit", ops.bitwise(lambda old, new, mask: _choose(mask, new, old)))
BIF = _select("bif", ops.bitwise(lambda old, new, mask: _choose(mask, old, new)))
BSL = replace(
    _select("bsl", ops.bitwise(_choose)), respellings=((BIT, (2, 1, 0)), (BIF, (1, 2, 0)))
)

SHL = _compute("shl", "vector_shift", "v{d}.{t}, v{0}.{t}, #{i}", ops.SHL.meaning)
USHR = _compute("ushr", "vector_shift", "v{d}.{t}, v{0}.{t}, #{i}", ops.SHR.meaning)
SSHR = _compute("sshr", "vector_shift", "v{d}.{t}, v{0}.{t}, #{i}", ops.SAR.meaning)
SRI = _shift_into("sri", "vector_shift_insert", _shift_insert)
USRA = replace(_shift_into("usra", "vector_shift_accumulate", _shift_accumulate), accumulates=True)

MLA_LANE = replace(
    _compute("mla", "vector_multiply_lane", "v{d}.4s, v{1}.4s, v{2}.s[{i}]", _multiply_accumulate),
    destructive=True,
    accumulates=True,
    reads_lane=True,
)

REV = {
    bits: _compute(f"rev{bits}", "vector_permute", _BITS_UNARY, ops.SWAP_BYTES.meaning)
    for bits in (32, 64)
}
PAIR = _compute("trn1", "vector_permute", _LANES, ops.PAIR.meaning)
LANE = _compute("mov", "vector_permute", "d{d}, v{0}.d[{i}]", ops.LANE.meaning)
TRN1 = _compute("trn1", "vector_permute", _GROUPS, ops.TRANSPOSE_EVEN.meaning)
TRN2 = _compute("trn2", "vector_permute", _GROUPS, ops.TRANSPOSE_ODD.meaning)
