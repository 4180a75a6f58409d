"""The parts of x86-64, put together."""

from dataclasses import replace
from functools import partial

from lanesmith.ir.lanes import RegClass
from lanesmith.targets.base import ClassRules, Target
from lanesmith.targets.x86_64 import scalar, sha2, vector
from lanesmith.targets.x86_64.frame import frame, leaving_room, require_frame
from lanesmith.targets.x86_64.stack import MAX_STACK_BYTES


def _platform(needs: str) -> str:
    return f"x86-64 (System V) with {needs.removeprefix('Needs ').removesuffix('.')}"


def _extended(rules: ClassRules, widest_bits: int, target: Target) -> Target:
    scalars = replace(target.classes[RegClass.GENERAL], needs=rules.needs)
    return replace(
        target,
        classes={RegClass.VECTOR: rules, RegClass.GENERAL: scalars},
        platform=_platform(rules.needs),
        widest_bits=widest_bits,
    )


X86_64 = Target(
    name="x86_64",
    platform=_platform(scalar.NEEDS),
    vector_bits=128,
    widest_bits=256,
    classes={RegClass.VECTOR: vector.AVX2, RegClass.GENERAL: scalar.RULES},
    frame=frame,
    require_frame=require_frame,
    stack_bytes=MAX_STACK_BYTES,
    extensions={
        "avx2": lambda target: target,
        "avx512": partial(_extended, vector.AVX512, 512),
        # Beside a legacy instruction, a wider one costs hundreds of cycles.
        "sha2": partial(_extended, sha2.RULES, 128),
    },
    usual_extension="avx512",
    leaving_room=leaving_room,
    columns=(11, 59, 11),
)
