"""Finds the instruction behind a wrong result. This only explains a failure; it proves nothing.

Code regroups its sums, so an unfamiliar value need not be wrong. The test is a repair: if putting
a value of the description in a term's place brings later values right, that term should be it.
"""

from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

from lanesmith.check import samples
from lanesmith.check.terms import Term, cone

_NEAR = 48  # Unfamiliar terms between a suspect and the right values before it.
_TRIALS = 200
_PATIENCE = 120  # Terms that a repair may change in a row without bringing one right.


class Blame(NamedTuple):
    term: Term
    intended: Term
    sources: list[Term]  # The unfamiliar terms that it is made from.


class _Past(NamedTuple):
    unfamiliar: frozenset[Term]
    inputs: frozenset[int]  # The samples of the familiar terms before those.


def blame(
    found: Term, expected: Term, all_found: Sequence[Term], all_expected: Sequence[Term]
) -> Blame:
    described = {term.samples for term in cone(all_expected)}
    suspects = _unfamiliar(found, described)
    missing = _pasts(_unfamiliar(expected, {term.samples for term in cone(all_found)}))
    pasts = _pasts(suspects)
    pairs = [
        (len(past.inputs & other.inputs) / len(past.inputs | other.inputs), term, intended)
        for term, past in pasts.items()
        for intended, other in missing.items()
        if term.width == intended.width and not past.inputs.isdisjoint(other.inputs)
    ]
    pairs.sort(key=lambda pair: (-pair[0], pair[1].number, pair[2].number))
    repairs = [
        (_gain(term, intended, suspects, described), term, intended)
        for _, term, intended in pairs[:_TRIALS]
    ]
    best = max((gain for gain, _, _ in repairs), default=0)
    good = [repair for repair in repairs if repair[0] and 2 * repair[0] > best]
    if good:
        _, found, expected = min(good, key=lambda repair: (repair[1].number, -repair[0]))
    sources = pasts[found].unfamiliar if found in pasts else ()
    return Blame(found, expected, sorted(sources, key=attrgetter("number")))


def _unfamiliar(root: Term, known: Collection[int]) -> list[Term]:
    """The terms between the root and the last known values, arguments first."""
    found, waiting = set(), [root]
    while waiting:
        term = waiting.pop()
        if term.args and term not in found and term.samples not in known:
            found.add(term)
            waiting += term.args
    return sorted(found, key=attrgetter("number"))


def _pasts(terms: Sequence[Term]) -> dict[Term, _Past]:
    """Of those of the terms that lie near known values."""
    inside = set(terms)
    pasts: dict[Term, _Past] = {}
    for term in terms:
        if any(arg in inside and arg not in pasts for arg in term.args):
            continue
        earlier = [pasts[arg] for arg in term.args if arg in inside]
        unfamiliar = frozenset([term]).union(*(past.unfamiliar for past in earlier))
        inputs = frozenset(
            _word(arg) for arg in term.args if arg not in inside and arg.value is None
        )
        if len(unfamiliar) <= _NEAR:
            pasts[term] = _Past(unfamiliar, inputs.union(*(past.inputs for past in earlier)))
    return pasts


def _word(term: Term) -> int:
    """A shifted word counts as the word itself."""
    return _word(term.args[0]) if term.op in ("shl", "shr", "extract") else term.samples


def _gain(term: Term, intended: Term, suspects: Sequence[Term], described: Collection[int]) -> int:
    repaired = {term: intended.samples}
    gain = misses = 0
    for later in suspects:
        if later.args[0] in repaired or later.args[-1] in repaired:
            args = [repaired.get(arg, arg.samples) for arg in later.args]
            value = repaired[later] = samples.apply(later.op, later.width, later.detail, args)
            gain, misses = (gain + 1, 0) if value in described else (gain, misses + 1)
            if misses == _PATIENCE:
                break
    return gain + (len(suspects) if repaired.get(suspects[-1]) in described else 0)
