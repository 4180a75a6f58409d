"""The forms that the analysis looks for: copies, fused pairs, counters, stack slots and shifts."""

import re
from collections.abc import Sequence

from lanesmith.isa.decoded import Access, Count, Effects, RightShift, StackUse, UpperHalves
from lanesmith.isa.x86_64.effects import gives_zero
from lanesmith.isa.x86_64.operands import STACK_POINTER, Operand

_COPY = re.compile(r"mov|v?mov(dq[au]\d*|[au]p[sd])")
_STEPS = {"inc": 1, "dec": -1}
_SIGNS = {"add": 1, "sub": -1, "cmp": -1}
_VECTOR_SHIFTS = {"psrld": 1, "prord": 1, "prold": -1}
_SCALAR_SHIFTS = {"shr": 1, "ror": 1, "rorx": 1, "rol": -1}


def elimination(mnemonic: str, operands: Sequence[Operand]) -> str | None:
    if gives_zero(mnemonic, operands):
        return "zero"
    is_whole = all(each.register and each.register.size >= 4 and not each.mask for each in operands)
    return "move" if _COPY.fullmatch(mnemonic) and is_whole else None


def fuses_with_branch(mnemonic: str, access: Access | None) -> bool:
    return mnemonic in ("cmp", "test", "add", "sub", "and", "inc", "dec") and access is None


def stack_use(access: Access | None, effects: Effects) -> StackUse:
    is_accessed = access is not None and access.base == STACK_POINTER
    steps = access is not None and access.step != 0
    is_slot = is_accessed and access is not None and not access.index_register and not steps
    return StackUse(
        is_accessed,
        access.displacement if access and is_slot else None,
        moves_pointer=steps or STACK_POINTER in effects.writes,
    )


def count(mnemonic: str, operands: Sequence[Operand], stack: StackUse) -> Count | None:
    """A copy of a general register or stack slot, plus a constant. `cmp` gives its difference."""
    if not operands or (first := _place(operands[0], stack)) is None:
        return None
    last = operands[-1]
    if gives_zero(mnemonic, operands):
        return Count(None)
    if mnemonic in _STEPS:
        return Count(first, _STEPS[mnemonic])
    if last.immediate is not None:
        if mnemonic in _SIGNS:
            return Count(first, _SIGNS[mnemonic] * last.immediate)
        return Count(None, last.immediate) if mnemonic == "mov" else None
    if mnemonic == "lea" and (address := last.memory) and address.base and not address.scaled:
        return Count(address.base, address.displacement)
    is_copy = mnemonic == "mov" or (mnemonic == "test" and operands[0] == last)
    source = _place(last, stack) if is_copy else None
    return None if source is None else Count(source)


def _place(operand: Operand, stack: StackUse) -> str | int | None:
    if operand.memory:
        return stack.offset if operand.memory.size >= 4 else None
    register = operand.register
    return register.name if register and register.is_general and register.size >= 4 else None


def right_shift(mnemonic: str, operands: Sequence[Operand]) -> RightShift | None:
    if not operands or (result := operands[0].register) is None:
        return None
    name = mnemonic.removeprefix("v")
    sign = _VECTOR_SHIFTS.get(name) or (result.size == 4 and _SCALAR_SHIFTS.get(name))
    if not sign:
        return None
    distance = operands[-1].immediate
    return RightShift(result.size // 4, distance and sign * distance % 32, rotates="ro" in name)


def upper_halves(mnemonic: str, operands: Sequence[Operand]) -> UpperHalves | None:
    if mnemonic in ("vzeroupper", "vzeroall"):
        return UpperHalves.CLEARS
    result = operands[0].register if operands else None
    if not mnemonic.startswith("v"):
        names_vector = any(each.register and each.register.is_vector for each in operands)
        return UpperHalves.KEEPS if names_vector else None
    is_wide = result and result.size > 16 and int(result.name[1:]) < 16
    return UpperHalves.FILLS if is_wide else None
