"""How abstract operations are spelled in Advanced SIMD."""

from collections.abc import Sequence

from lanesmith.ir import ops
from lanesmith.ir.graph import Node
from lanesmith.targets.aarch64 import instructions as isa
from lanesmith.targets.aarch64.frame import CALLEE_SAVED, frame
from lanesmith.targets.base import Emit, Instruction, Rule, Target


def _directly(instruction: Instruction) -> Rule:
    return lambda emit, node, args: emit(instruction, *args, immediate=node.immediate)


def _swap_bytes(emit: Emit, node: Node, args: Sequence[Node]) -> Node:
    return emit(isa.REV[node.shape.bits], *args)


def _left_half(emit: Emit, rotate: Node, word: Node) -> Node:
    return emit(isa.SHL, word, immediate=rotate.shape.bits - rotate.immediate)


def _rotate_by_eor(emit: Emit, node: Node, args: Sequence[Node]) -> Node:
    left = _left_half(emit, node, args[0])
    return emit(isa.EOR, left, emit(isa.USHR, args[0], immediate=node.immediate))


def _rotate_by(merge: Instruction) -> Rule:
    """The halves of a rotate share no bits, so inserting and adding both join them."""
    return lambda emit, node, args: emit(
        merge, _left_half(emit, node, args[0]), args[0], immediate=node.immediate
    )


AARCH64 = Target(
    name="aarch64",
    vector_bits=128,
    registers=tuple(sorted(range(32), key=lambda number: number in CALLEE_SAVED)),
    rules={
        ops.LOAD: _directly(isa.LDR),
        ops.STORE: _directly(isa.STR),
        ops.ADD: _directly(isa.ADD),
        ops.SUB: _directly(isa.SUB),
        ops.SHL: _directly(isa.SHL),
        ops.SHR: _directly(isa.USHR),
        ops.SWAP_BYTES: _swap_bytes,
        ops.WEAVE_EVEN: _directly(isa.TRN1),
        ops.WEAVE_ODD: _directly(isa.TRN2),
    },
    rotate_forms={"eor": _rotate_by_eor, "sri": _rotate_by(isa.SRI), "usra": _rotate_by(isa.USRA)},
    logic=(
        (isa.AND, 2),
        (isa.ORR, 2),
        (isa.EOR, 2),
        (isa.BIC, 2),
        (isa.ORN, 2),
        (isa.MVN, 1),
        (isa.BSL, 3),
    ),
    constant=isa.LDR_CONSTANT,
    copy=isa.MOV,
    spill=isa.STR_SPILL,
    fill=isa.LDR_FILL,
    frame=frame,
)
