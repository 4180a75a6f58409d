"""The SHA-256 instructions of the SHA-2 extension (FEAT_SHA256), and their rules."""

from collections.abc import Sequence
from dataclasses import replace

from lanesmith.ir import sha256_ops
from lanesmith.ir.graph import Node
from lanesmith.ir.lanes import RegClass, Shape
from lanesmith.ir.ops import Meaning
from lanesmith.targets.aarch64.instructions import MOV
from lanesmith.targets.aarch64.timed import compute
from lanesmith.targets.base import Emit, Instruction, Target, directly


def _instruction(name: str, operands: str, meaning: Meaning | None) -> Instruction:
    return replace(compute(name, operands, meaning), destructive=True)


def _efgh_first(shape: Shape, _: int, efgh: int, abcd: int, inputs: int) -> int:
    return sha256_ops.NEXT_EFGH.apply(shape, 0, abcd, efgh, inputs)


SHA256H = _instruction("sha256h", "q{d}, q{1}, v{2}.4s", sha256_ops.NEXT_ABCD.meaning)
SHA256H2 = _instruction("sha256h2", SHA256H.operands, _efgh_first)
SHA256SU0 = _instruction("sha256su0", "v{d}.4s, v{1}.4s", sha256_ops.BEGIN_WORDS.meaning)
SHA256SU1 = _instruction("sha256su1", "v{d}.4s, v{1}.4s, v{2}.4s", sha256_ops.FINISH_WORDS.meaning)


def _next_efgh(emit: Emit, _: Node, args: Sequence[Node]) -> Node:
    """Each of the pair overwrites what the other reads, so one needs a copy.

    Were the copy overwritten instead of read, every sha256h would wait for one.
    """
    abcd, efgh, inputs = args
    return emit(SHA256H2, efgh, emit(MOV, abcd), inputs)


def with_sha2(target: Target) -> Target:
    base = target.classes[RegClass.VECTOR]
    extended = replace(
        base,
        needs="Needs Advanced SIMD and the SHA-2 extension (FEAT_SHA256).",
        by_operation={
            **base.by_operation,
            sha256_ops.NEXT_ABCD: directly(SHA256H),
            sha256_ops.NEXT_EFGH: _next_efgh,
            sha256_ops.BEGIN_WORDS: directly(SHA256SU0),
            sha256_ops.FINISH_WORDS: directly(SHA256SU1),
        },
    )
    return replace(target.with_class(RegClass.VECTOR, extended), architecture="armv8-a+sha2")
