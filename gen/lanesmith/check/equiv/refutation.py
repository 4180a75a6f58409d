"""Looks for a real call that goes wrong, since a proof that fails does not show that there is one.

An induction starts from states that no call need reach, and the rule for overlapping buffers also
refuses accesses that do no harm.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from lanesmith.check.equiv.aliasing import Alias, explain
from lanesmith.check.equiv.lockstep import Lockstep, State
from lanesmith.check.equiv.outputs import looks_equal
from lanesmith.check.symex import footprint
from lanesmith.check.symex.machine import Stuck
from lanesmith.check.terms import integers
from lanesmith.check.terms.term import Term
from lanesmith.check.verdicts import EQUIVALENCE, Fault, Undecided

_SEARCHED = (1, 2, 3)  # With these counts, rare inputs are sought too.
_UNEQUAL = (1, 2, 4)
_LONGER = (4, 5, 9, 18, 67, 190)
_BOUNDS = (16, 1_100)  # Of the counts that a branch may suggest, in turn.
_MAX_OPERATIONS = 24_000  # In all the calls but the searched ones.
_MAX_ALIASES = 6  # For one set of counts.

Counts = Mapping[str, int]


class Refutation:
    def __init__(self, proof: Lockstep, zeros: Counts) -> None:
        """The other counts are to be chosen."""
        self._proof, self._zeros = proof, zeros
        self._names = [name for name in footprint.counts_of(proof.kernel) if name not in zeros]
        self._budget = _MAX_OPERATIONS

    def faults(self, cases: Sequence[Sequence[Term]]) -> Iterator[Fault]:
        """Raises one that ends a call, and gives the others. `cases` are suspect conditions."""
        searched = [(count,) * len(self._names) for count in _SEARCHED]
        others = [*self._suggested(cases), *product(_UNEQUAL, repeat=len(self._names))]
        others += [(count,) * len(self._names) for count in _LONGER]
        searches = bool(self._names)  # Otherwise the proof has searched this one call.
        for values in dict.fromkeys([*searched, *others]):
            counts = {**self._zeros, **dict(zip(self._names, values, strict=True))}
            if values not in searched and not self._affords(counts):
                continue
            try:
                for fault in self._call(counts, searches=searches and values in searched):
                    if not isinstance(fault, Undecided):
                        yield _in_call(fault, counts)
            except Undecided:
                searches = False  # The same step would take as long with any count.
            except Stuck:
                continue
            except Fault as fault:
                raise _in_call(fault, counts) from None

    def _suggested(self, cases: Sequence[Sequence[Term]]) -> Iterator[tuple[int, ...]]:
        counts = [self._proof.argument(name) for name in self._names]
        for case in cases:
            bounded = ([*case, *(count.below(bound) for count in counts)] for bound in _BOUNDS)
            found = (integers.example(claims, counts) for claims in bounded)
            yield from map(tuple, islice(filter(None, found), 1))

    def _affords(self, counts: Counts) -> bool:
        if (cost := footprint.operations(self._proof.kernel, counts)) > self._budget:
            return False
        self._budget -= cost
        return True

    def _call(self, counts: Counts, *, searches: bool) -> Iterator[Fault]:
        state = self._proof.enter(counts)
        yield from self._proof.run_whole(state, counts)
        if seems_right := looks_equal(state.cpu, state.expected):
            self._try_aliases(state, counts)
        if searches or not seems_right:
            self._proof.comparison.require_equal(state.cpu, state.expected, counts)

    def _try_aliases(self, apart: State, counts: Counts) -> None:
        """Each suspect access is made to meet the store that it follows."""
        aliasing, suspects = self._proof.aliasing, dict[Alias, Fault]()
        for access, store in aliasing.exposed(apart.cpu.memory.accesses, {}):
            if alias := aliasing.meeting(access, store):
                message = f"{explain(access, store)}, and goes wrong if {alias}"
                suspects.setdefault(alias, Fault(EQUIVALENCE, message, access.pc))
        for alias in filter(lambda _: self._affords(counts), islice(suspects, _MAX_ALIASES)):
            state, is_wrong = self._proof.enter(counts, alias), False
            with suppress(Fault, Stuck):
                self._proof.run_whole(state, counts)
                is_wrong = not looks_equal(state.cpu, state.expected)
            if is_wrong:
                raise suspects[alias]


def _in_call(fault: Fault, counts: Counts) -> Fault:
    if fault.witness or not counts:
        return fault
    values = " and ".join(f"{name} = {count}" for name, count in counts.items())
    return replace(fault, message=f"{fault.message} (in a call with {values})")
