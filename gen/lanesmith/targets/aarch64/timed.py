"""Makes instructions and lines whose timing class comes from the table in `isa/aarch64`."""

from lanesmith.ir.graph import Role
from lanesmith.ir.ops import Meaning
from lanesmith.isa.aarch64.instructions import Form, timing_class
from lanesmith.targets.base import Instruction, Line


def compute(
    name: str, operands: str, meaning: Meaning | None, form: Form = Form.VECTOR
) -> Instruction:
    return Instruction(
        name, meaning=meaning, timing_class=timing_class(name, form), operands=operands
    )


def access(name: str, role: Role, operands: str, form: Form) -> Instruction:
    return Instruction(name, role, timing_class=timing_class(name, form), operands=operands)


def marker(role: Role, form: Form) -> Instruction:
    """It marks where registers pass values on, and is not written out. At most it takes a move."""
    return Instruction(role.name.lower(), role, timing_class=timing_class("mov", form), operands="")


def line(mnemonic: str, operands: str, purpose: str, form: Form = Form.SCALAR) -> Line:
    """An instruction of the frame."""
    return Line(mnemonic, operands, timing_class(mnemonic, form), purpose)
