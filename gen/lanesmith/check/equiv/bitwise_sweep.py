"""The sweep for descriptions without sums, whose code may hold a word rotated or complemented.

Terms are visited arguments first. Each becomes a view of an earlier word if the normal form of
their difference is a constant, and a new word otherwise. z3 is not asked.
"""

from collections.abc import Iterable
from typing import NamedTuple

from lanesmith.check.equiv.sweep import MAX_UNPROVED, UnprovedPair
from lanesmith.check.terms import polynomials, rotated_candidates
from lanesmith.check.terms.polynomials import BITS, CONSTANT, ONES, Polynomial, rotate
from lanesmith.check.terms.term import Term, cone, rotation_of

_MAX_OPENED = 400
_MAX_PRODUCTS = 400
_OPENABLE = frozenset(("xor", "and", "or", "shl", "shr", "extract", "concat"))
_ZERO = 0  # The number of the word that constants are views of.


class _View(NamedTuple):
    """A word, rotated to the right and then xored. A narrower term is extended with zeros."""

    word: int  # Higher than those it is made from, and negative if it is taken as an unknown.
    rotation: int = 0
    constant: int = 0

    def rotated(self, count: int) -> "_View":
        return _View(self.word, (self.rotation + count) % BITS, rotate(self.constant, count))


class BitwiseSweep:
    def __init__(self) -> None:
        self.unproved: list[UnprovedPair] = []
        self._views: dict[Term, _View] = {}
        self._words: dict[int, Term] = {}
        self._candidates = rotated_candidates.RotatedCandidates()

    def visit(self, roots: Iterable[Term], *, described: bool = False) -> None:
        """Terms that are `described` are right by definition, so none is noted as unproved."""
        earlier = len(self.unproved)
        views = self._views
        terms = cone(root for root in roots if root not in views)
        if terms and not views:
            views[zero := terms[0].pool.constant(BITS, 0)] = _View(_ZERO)
            self._words[_ZERO] = zero
            self._candidates.add(zero)
        for term in terms:
            if term not in views:
                views[term] = self._view(term)
        if described:
            del self.unproved[earlier:]

    def same(self, left: Term, right: Term) -> bool:
        """For visited terms."""
        return self._difference(self._views[left], self._views[right]) == 0

    def _view(self, term: Term) -> _View:
        if term.op == "constant":
            return _View(_ZERO, 0, term.detail)
        if term.op == "xor" and term.args[1].op == "constant":
            word, count, constant = self._views[term.args[0]]
            return _View(word, count, constant ^ term.args[1].detail)
        if term.width == BITS and (rotation := rotation_of(term)):
            return self._views[rotation[0]].rotated(rotation[1])
        number = len(self._words) if term.op in _OPENABLE else -len(self._words)
        self._words[number] = term
        if not rotated_candidates.is_whole_word(term) or len(self.unproved) == MAX_UNPROVED:
            return _View(number)
        return self._match(term, _View(number))

    def _match(self, term: Term, own: _View) -> _View:
        others = self._candidates.like(term)
        for other in others:
            for count in rotated_candidates.rotations(term, other):
                view = _View(self._views[other].word, count)
                if (constant := self._difference(own, view)) is not None:
                    return _View(view.word, count, constant)
                if (
                    constant := rotated_candidates.sampled_difference(term, other, count)
                ) is not None:
                    self.unproved.append(UnprovedPair(term, other.rotated_right(count) ^ constant))
                    return own
        others.append(term)
        return own

    def _difference(self, left: _View, right: _View) -> int | None:
        """Their xor, if it is proved constant. Newest first, so what they share stays closed."""
        total = polynomials.xor(self._form(left, 0), self._form(right, 0))
        for _ in range(_MAX_OPENED):
            if not (factors := CONSTANT.union(*total)):
                return total.get(CONSTANT, 0)
            if (newest := max(factors)) < 0 or len(total) > _MAX_PRODUCTS:
                break
            word, count = divmod(newest, BITS)
            polynomials.replace(total, newest, self._opened(self._words[word], count))
        return None

    def _form(self, view: _View, count: int, mask: int = ONES) -> Polynomial:
        """Of the view, rotated to the right and then masked."""
        word, own_count, constant = view
        form: Polynomial = {}
        total = (own_count + count) % BITS
        if used := rotate(self._words[word].used, total) & mask:
            form[frozenset([word * BITS + total])] = used
        if constant and (constant := rotate(constant, count) & mask):
            form[CONSTANT] = constant
        return form

    def _opened(self, term: Term, count: int) -> Polynomial:
        """The rotated term, in the words that it is made from."""
        first, last = self._views[term.args[0]], self._views[term.args[-1]]
        if term.op == "shl":
            kept = term.mask >> term.detail << term.detail
            return self._form(first, count - term.detail, rotate(kept, count))
        if term.op in ("shr", "extract"):
            kept = term.mask & ONES >> term.detail
            return self._form(first, count + term.detail, rotate(kept, count))
        left = self._form(first, count)
        right = self._form(last, count - term.detail if term.op == "concat" else count)
        if term.op == "and":
            return polynomials.conjunction(left, right)
        either = polynomials.xor(left, right)
        if term.op == "or":
            return polynomials.xor(either, polynomials.conjunction(left, right))
        return either
