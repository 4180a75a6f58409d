"""Suggests, from samples, that a 64-bit word is another one, rotated and xored with a constant."""

from collections.abc import Iterator

from lanesmith.check.terms import samples
from lanesmith.check.terms.polynomials import BITS, ONES, rotate
from lanesmith.check.terms.term import Term


class RotatedCandidates:
    def __init__(self) -> None:
        self._by_weights: dict[tuple[int, ...], list[Term]] = {}

    def add(self, term: Term) -> None:
        self.like(term).append(term)

    def like(self, term: Term) -> list[Term]:
        """The few that may fit, as a list that the caller may add to."""
        return self._by_weights.setdefault(samples.weights(term.samples), [])

    def find(self, term: Term) -> Iterator[tuple[Term, int]]:
        """Each word that fits on every sample, with the constant."""
        for other in self.like(term):
            for count in rotations(term, other):
                if (constant := sampled_difference(term, other, count)) is not None:
                    yield other, constant


def is_whole_word(term: Term) -> bool:
    return term.used == ONES


def rotations(term: Term, other: Term) -> Iterator[int]:
    """The counts by which `other` may have been rotated to the right, going by two samples."""
    own, others = (
        f"{samples.pick(each.samples) ^ samples.pick(each.samples, 1):064b}"
        for each in (term, other)
    )
    count = -1
    while 0 <= (count := (own + own).find(others, count + 1)) < BITS:
        yield count


def sampled_difference(term: Term, other: Term, count: int) -> int | None:
    """`term` xor the rotated `other`, if every sample gives the same."""
    differences = {
        samples.pick(term.samples, i) ^ rotate(samples.pick(other.samples, i), count)
        for i in range(samples.COUNT)
    }
    return differences.pop() if len(differences) == 1 else None
