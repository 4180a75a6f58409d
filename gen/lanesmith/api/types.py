"""The types of vectors."""

from dataclasses import dataclass, replace

from lanesmith.api.tracing import tracer
from lanesmith.errors import LanesmithError
from lanesmith.ir import ops
from lanesmith.ir.arguments import called_as, shown
from lanesmith.ir.builder import Word, checked_lane
from lanesmith.ir.lanes import Shape
from lanesmith.ir.operand import Operand


@dataclass(frozen=True)
class VectorType(Operand):
    bits: int  # Of one lane.
    lanes: int
    signed: bool

    _ADVICE = "it is a type, so call it to make a vector, as in u32x4(7)"

    @property
    def shape(self) -> Shape:
        return Shape(self.bits, self.lanes)

    @called_as("u32x4(7) or u32x4(0, 1, 2, 3)")
    def __call__(self, /, *lanes: int) -> Word:
        """A constant: one number for every lane, or one for each."""
        shape = self.shape
        if len(lanes) not in (1, shape.lanes):
            raise LanesmithError(f"{self!r} takes 1 or {shape.lanes} numbers, not {len(lanes)}")
        for lane in lanes:
            if not isinstance(lane, int):
                advice = "; convert with view()" * isinstance(lane, Word)
                raise LanesmithError(
                    f"{self!r} takes 1 or {shape.lanes} whole numbers, not {shown(lane)}{advice}"
                )
        values = [checked_lane(lane, self.bits) for lane in lanes] * (shape.lanes // len(lanes))
        word = tracer().emit(ops.CONSTANT, [], shape.join(values), shape=shape)
        return replace(word, signed=self.signed)

    def __repr__(self) -> str:
        return self.shape.type_name(signed=self.signed)


i32x4, u32x4 = VectorType(32, 4, signed=True), VectorType(32, 4, signed=False)
i64x2, u64x2 = VectorType(64, 2, signed=True), VectorType(64, 2, signed=False)


def require_type(value: object) -> VectorType:
    if not isinstance(value, VectorType):
        raise LanesmithError(f"the type must be i32x4, u32x4, i64x2 or u64x2, not {shown(value)}")
    return value
