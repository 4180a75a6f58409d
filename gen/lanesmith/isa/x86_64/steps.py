"""The steps that a core takes for one instruction: its load, its operation and its store."""

from collections.abc import Sequence

from lanesmith.cores.vocabulary import WIDE
from lanesmith.isa.decoded import Access, Step
from lanesmith.isa.x86_64.instructions import MOVE, Row
from lanesmith.isa.x86_64.operands import Operand, Register

_WIDEST = 64
_REPEATS = {"vzeroupper": 4, "vzeroall": 16, "xchg": 2}
_ONLY_SCALAR = ("vector_transfer", "mask_alu")  # These have one price, whatever the width.


def steps_of(
    row: Row, mnemonic: str, operands: Sequence[Operand], access: Access | None
) -> tuple[Step, ...]:
    registers = [each.register for each in operands if each.register]
    is_wide = any(register.size == _WIDEST for register in registers)
    work = [
        Step(name + WIDE * (is_wide and name not in _ONLY_SCALAR), _REPEATS.get(mnemonic, 1))
        for name in _operations(row, mnemonic, operands, registers, access)
    ]
    if access is None:
        return tuple(work)
    kind = "vector" if any(register.is_vector for register in registers) else "scalar"
    width = WIDE * (access.size == _WIDEST)
    loads = 1
    if "gather" in mnemonic:
        loads, width = registers[0].size // (8 if mnemonic.endswith(("q", "pd")) else 4), ""
        work = [step._replace(repeats=loads) for step in work]
    return (
        *[Step(f"{kind}_load{width}", loads)] * access.loads,
        *work,
        *[Step(f"{kind}_store{width}")] * access.stores,
    )


def _operations(
    row: Row,
    mnemonic: str,
    operands: Sequence[Operand],
    registers: Sequence[Register],
    access: Access | None,
) -> list[str]:
    name = row.timing_class or ""
    if access and (name == MOVE or row.loads_alone):
        return ["vector_logic"] if access.loads and operands and operands[0].mask else []
    kinds = {register.name[0] for register in registers}
    crosses = "r" in kinds and len(kinds) > 1
    if name == MOVE:
        return ["vector_transfer" if crosses else _move_class(mnemonic, registers[0])]
    if name == "vector_alu" and registers[0].is_mask:
        return ["mask_compare"]
    if access and mnemonic.startswith("vinsert") and mnemonic != "vinsertps":
        return ["vector_logic"]  # The load puts the part in every lane, so a blend remains.
    if name == "vector_cross_lane" and all(register.size <= 16 for register in registers):
        name = "vector_permute"
    if crosses and name != "vector_transfer":
        return [name, "vector_transfer"] if registers[0].is_general else ["vector_transfer", name]
    return [name]


def _move_class(mnemonic: str, result: Register) -> str:
    if result.is_vector:
        return "vector_permute" if mnemonic.endswith(("ss", "sd")) else "vector_logic"
    return "mask_alu" if result.is_mask else "scalar_alu"
