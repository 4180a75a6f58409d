"""The SHA-256 instructions of SHA-NI, and their rules.

They have only the legacy encoding, whose memory operands must be aligned, so they get none.
"""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir import sha256_ops
from lanesmith.ir.graph import Node, Operation
from lanesmith.targets.base import Emit, directly
from lanesmith.targets.x86_64 import vector
from lanesmith.targets.x86_64.instruction import IN_PLACE, X86Instruction, compute
from lanesmith.targets.x86_64.permute import Permuter

_INPUTS = 0  # The register from which the rounds read K + W.


def _instruction(name: str, op: Operation, **traits: object) -> X86Instruction:
    return compute(name, IN_PLACE, op.meaning, destructive=True, **traits)


_ROUNDS = _instruction("sha256rnds2", sha256_ops.TWO_ROUNDS, fixed_argument=(2, _INPUTS))
_BEGIN = _instruction("sha256msg1", sha256_ops.BEGIN_WORDS)
_END = _instruction("sha256msg2", sha256_ops.ADD_SIGMA1)


def _finish_words(emit: Emit, node: Node, args: Sequence[Node]) -> Node:
    begun, newer, newest = args
    isa, shape = vector.AVX2_INSTRUCTIONS, node.shape
    seven_back = Permuter(isa).lanes(emit, shape, shape.bits, range(1, 5), [newer, newest])
    return emit(_END, emit(isa.add[shape.bits], begun, seven_back), newest)


RULES = replace(
    vector.AVX2,
    needs="Needs AVX2, BMI1, BMI2 and SHA-NI.",
    registers=tuple(n for n in vector.AVX2.registers if n != _INPUTS),
    by_operation={
        **vector.AVX2.by_operation,
        sha256_ops.TWO_ROUNDS: directly(_ROUNDS),
        sha256_ops.BEGIN_WORDS: directly(_BEGIN),
        sha256_ops.ADD_SIGMA1: directly(_END),
        sha256_ops.FINISH_WORDS: _finish_words,
    },
)
