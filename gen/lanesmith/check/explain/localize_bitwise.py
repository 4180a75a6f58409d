"""Finds the instruction behind a wrong result where there are no sums. It proves nothing.

Code regroups its xors, so one that the description lacks need not be wrong. But it cannot regroup
across an `and`. The culprit is the first of those that the description lacks, or what feeds it.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from lanesmith.check.explain.localize import Culprit
from lanesmith.check.terms.polynomials import ONES
from lanesmith.check.terms.rotated_candidates import RotatedCandidates, is_whole_word
from lanesmith.check.terms.term import Term, cone, rotation_of


def localize_bitwise(all_found: Sequence[Term], all_expected: Sequence[Term]) -> Culprit | None:
    """None if only right values were computed, and they went to the wrong place."""
    known = RotatedCandidates()
    for term in filter(is_whole_word, cone(all_expected)):
        known.add(term)

    @cache
    def is_known(term: Term) -> bool:
        """However it is rotated, and complemented or not."""
        return not term.args or any(constant in (0, ONES) for _, constant in known.find(term))

    products = [t for t in cone(all_found) if t.op in ("and", "or") and is_whole_word(t)]
    first = next((t for t in (*products, *all_found) if not is_known(t)), None)
    if first is None:
        return None
    steps, inputs, waiting = {first}, set(), [first]
    while waiting:
        for arg in waiting.pop().args:
            if is_whole_word(arg) and is_known(arg):
                inputs.add(arg)
            elif arg.args and arg not in steps:
                steps.add(arg)
                waiting.append(arg)
    # A known word may be rotated by the wrong count, or be the wrong one of its kind.
    rotations = {rotation for term in inputs for rotation in _rotations(term)}
    sources = sorted(steps | rotations, key=attrgetter("number"))
    # If only a constant is wrong, each operand is a known word xored with some other constant.
    if all(any(known.find(term)) for term in (first.args if first in products else [first])):
        adders = [term for term in sources if term in steps and _adds_a_constant(term)]
        meant = [other for term in sources for other, _ in known.find(term)]
        if adders:
            intended = next(filter(_adds_a_constant, reversed(meant)), None)
            return Culprit(adders[-1], intended, adders, has_wrong_constant=True)
    behind = [other for term in inputs for other, _ in known.find(term)]
    return Culprit(first, None, sources, after=max(behind, key=attrgetter("number"), default=None))


def _rotations(term: Term) -> Iterator[Term]:
    """The rotations and complements that end in the term, and the word that they began with."""
    while term.args:
        yield term
        if rotation := rotation_of(term):
            yield from term.args
            term = rotation[0]
        elif term.op == "xor" and term.args[1].value == ONES:
            term = term.args[0]
        else:
            return


def _adds_a_constant(term: Term) -> bool:
    return term.op == "xor" and term.args[1].value not in (None, ONES)
