"""The bits above a narrow argument, which a caller need not set, and so no result may show."""

from lanesmith.check.terms import solver
from lanesmith.check.terms.term import Term, cone
from lanesmith.check.terms.undefined import Undefined
from lanesmith.check.verdicts import Fault, Undecided
from lanesmith.toolchain.elf import Address

PADDING = "the bits above "  # Starts the name of what a narrow argument leaves of its register.
PERHAPS_PADDING = f"{PADDING}an argument may reach "  # And of an unknown that is made from that.
_WHAT = "the bits above a narrow argument, which the caller need not set"


class Padding(Undefined):
    def __init__(self) -> None:
        super().__init__(lambda variable: variable.name.startswith(PADDING))

    def fault(self, term: Term, check: str, verb: str, pc: Address) -> Fault | None:
        """None if the term is proved not to depend on them."""
        if not self.bits(term):
            return None
        zeroed = self.zeroed(term)
        differs = zeroed.samples != term.samples
        if not differs and solver.always(term.equals(zeroed)):
            return None
        variables = (each for each in cone([term]) if each.op == "variable")
        is_exact = not any(each.name.startswith(PERHAPS_PADDING) for each in variables)
        if is_exact and (differs or solver.example(~term.equals(zeroed)) is not None):
            return Fault(check, f"{verb} {_WHAT}", pc)
        return Undecided(check, f"cannot show that it never {verb} {_WHAT}", pc)
