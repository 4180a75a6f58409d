"""Calls and returns inside a file."""

from lanesmith.check.symex.cpu import BaseCpu
from lanesmith.check.symex.machine import Branch, Stuck
from lanesmith.check.terms.sums import distance
from lanesmith.check.terms.term import Term
from lanesmith.check.verdicts import SAVED, Fault, Undecided
from lanesmith.toolchain.elf import Address

MAX_CALL_DEPTH = 16


def enter(cpu: BaseCpu, following: Address) -> None:
    if len(cpu.calls) == MAX_CALL_DEPTH:
        raise Stuck(f"calls are nested over {MAX_CALL_DEPTH} deep", cpu.pc)
    cpu.calls += (following,)


def leave(cpu: BaseCpu, address: Term, expected: Term) -> Branch | None:
    if distance(address, expected) != 0:
        if address.samples == expected.samples:
            raise Undecided(SAVED, "cannot show that it returns to its caller", cpu.pc)
        raise Fault(SAVED, "does not return to its caller", cpu.pc)
    if not cpu.calls:
        cpu.has_returned = True
        return None
    *calls, target = cpu.calls
    cpu.calls = tuple(calls)
    return Branch(cpu.pool.constant(1, 1), target, target)
