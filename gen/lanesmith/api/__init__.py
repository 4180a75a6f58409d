"""The public API for writing kernels. docs/reference/kernel-api.md lists all that it promises.

Start at `describe` in `definition.py`: it runs a kernel's function, and traces it into the IR.
"""

from lanesmith.api.arrays import Array, table
from lanesmith.api.definition import KernelDefinition, kernel
from lanesmith.api.loops import Count, Index, loop
from lanesmith.api.operations import (
    broadcast,
    mul_high,
    mul_high_doubled,
    mul_wide,
    rotl,
    rotr,
    shuffle,
    swap_bytes,
    transpose,
    view,
)
from lanesmith.api.types import i32x4, i64x2, u32x4, u64x2
from lanesmith.errors import LanesmithError
from lanesmith.ir.builder import Word as Vector
from lanesmith.ir.labels import part, step

__all__ = [
    "Array",
    "Count",
    "Index",
    "KernelDefinition",
    "LanesmithError",
    "Vector",
    "broadcast",
    "i32x4",
    "i64x2",
    "kernel",
    "loop",
    "mul_high",
    "mul_high_doubled",
    "mul_wide",
    "part",
    "rotl",
    "rotr",
    "shuffle",
    "step",
    "swap_bytes",
    "table",
    "transpose",
    "u32x4",
    "u64x2",
    "view",
]
