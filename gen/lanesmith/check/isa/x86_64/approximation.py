"""Bounds the effects of an instruction that has no semantics, where results are not checked."""

from collections.abc import Callable, Sequence

from lanesmith.check.isa.x86_64.arithmetic_forms import FLOATING_POINT
from lanesmith.check.isa.x86_64.cpu import CARRY, PARITY, ZERO
from lanesmith.check.isa.x86_64.flags import set_only
from lanesmith.check.isa.x86_64.forms import forms_of
from lanesmith.check.isa.x86_64.operands import Operands
from lanesmith.check.symex.machine import Stuck
from lanesmith.check.terms.term import Taint, Term

# pdep and pext take longer for more bits in the mask on AMD's cores before Zen 3.
_VARIABLE_TIME = {"div", "idiv", "pdep", "pext", *(f.name for f in forms_of(FLOATING_POINT))}
_ONLY_SET_FLAGS = ("ucomiss", "ucomisd", "comiss", "comisd")
_MAY_KEEP_REGISTER = ("bsf", "bsr")  # All 64 bits, which their second operand names.
_KEEP_FLAGS = ("pdep", "pext")
_DEFINED_FLAGS = {
    **dict.fromkeys(("bsf", "bsr", "popcnt", "bextr"), (ZERO,)),
    **dict.fromkeys(("tzcnt", "lzcnt", "bzhi"), (ZERO, CARRY)),
    **dict.fromkeys(_ONLY_SET_FLAGS, (ZERO, CARRY, PARITY)),
}


def require_approximate(operands: Operands) -> None:
    if operands.cpu.memory.strict:
        mnemonic = operands.instruction.text().split()[0]
        raise Stuck(f"the checker has no semantics for this form of `{mnemonic}`", operands.cpu.pc)


def results_of(operands: Operands, read: Sequence[Term]) -> Callable[[int], Term]:
    """Makes unknown results of a given width, as secret as all that the instruction reads."""
    cpu, name = operands.cpu, operands.instruction.name
    if name in _VARIABLE_TIME:
        for term in sorted(read, key=lambda term: -term.taint):
            cpu.memory.require_public(term, f"the time of `{name}`", cpu.pc)
    require_approximate(operands)
    taint = max((cpu.memory.defined(term).taint for term in read), default=Taint.PUBLIC)
    return lambda width: cpu.unknown(f"a result at {cpu.pc}", width, taint, read)


def approximate(operands: Operands) -> None:
    """For an instruction that reads its later operands and writes its first."""
    name, piece = operands.instruction.name, operands.piece
    if name in _VARIABLE_TIME and name.endswith(("ss", "sd")) and len(operands.all) == 3:
        _on_one_number(operands)
        return
    only_sets_flags = name in _ONLY_SET_FLAGS
    read: list[Term] = []
    for place in range(not only_sets_flags, len(operands.all)):
        if not isinstance(operands.all[place], int):
            read += operands.lanes(place, piece) if piece else [operands.get(place)]
    unknown = results_of(operands, read)
    if only_sets_flags or not (piece or name in _KEEP_FLAGS):
        set_only(operands.cpu, {flag: unknown(1) for flag in _DEFINED_FLAGS.get(name, ())})
    if name in _MAY_KEEP_REGISTER:
        operands.set(1, unknown(operands.bits(1)))
    elif not only_sets_flags:
        piece = min(piece or 64, operands.bits(0))
        operands.put([unknown(piece) for _ in range(operands.bits(0) // piece)])


def _on_one_number(operands: Operands) -> None:
    """Floating point in the lowest lane. The first source gives the others, unseen."""
    name = operands.instruction.name
    bits = 64 if name.endswith("sd") else 32
    lowest, *rest = operands.lanes(1, bits)
    read = [operands.get(2), *[lowest] * (not name.startswith(("cvt", "sqrt")))]
    operands.put([results_of(operands, read)(bits), *rest])
