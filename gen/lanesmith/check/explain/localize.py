"""Finds the instruction behind a wrong result. This only explains a failure; it proves nothing.

Code regroups its work, so a value that the description lacks need not be wrong. But both are built
alike: *words* are mixed bitwise into *summands*, whose sums are the next words. The culprit is the
first term that fits no mix and no sum of the description.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lanesmith.check.terms import samples
from lanesmith.check.terms.term import Term, cone

_SUMS = ("add", "sub")
_MAX_PARTS = 64  # Bounds the work on a description of another shape.


class Culprit(NamedTuple):
    term: Term
    intended: Term | None  # The description's nearest value.
    sources: list[Term]  # The steps before it that nothing confirms.
    has_wrong_constant: bool = False
    after: Term | None = None  # The description's last value that the code still reached.


def localize(all_found: Sequence[Term], all_expected: Sequence[Term]) -> Culprit | None:
    """None if only right values were computed, and they went to the wrong place."""
    shape = _Shape(all_expected)
    terms = cone(all_found)
    # A few bits of a wrong value may well be right.
    confirmed = set(cone(t for t in terms if t.used == t.mask and t.samples in shape.values))
    suspects = [t for t in terms if t.args and t not in confirmed and t.samples not in shape.values]
    verdicts = (shape.misfit(term) for term in suspects)
    unfinished = (shape.unfinished(term, term) for term in all_found if term in suspects)
    found = next(filter(None, verdicts), None) or next(unfinished, None)
    return found and found._replace(sources=shape.steps_to(found.term))


class _Shape:
    def __init__(self, outputs: Sequence[Term]) -> None:
        terms = cone(outputs)
        self.values = {term.samples: term for term in reversed(terms)}
        mixed = [arg for term in terms if term.op not in _SUMS for arg in term.args]
        words = [term for term in (*mixed, *outputs) if term.op in _SUMS]
        self._words = {word.samples for word in words}
        self._inputs: dict[Term, frozenset[int]] = {}
        self._parts: dict[Term, Counter[int]] = {}
        self._sums: dict[int, list[Term]] = {}  # By the samples of each summand.
        self._mixes: dict[int, list[Term]] = {}  # By the samples of each word.
        for term in terms:
            self._note(term)
        for word in dict.fromkeys(words):
            for summand in self._parts[word]:
                self._sums.setdefault(summand, []).append(word)
        for term in terms:
            for word_samples in self._inputs[term] if term.op not in _SUMS else ():
                self._mixes.setdefault(word_samples, []).append(term)

    def _note(self, term: Term) -> None:
        if term.op not in _SUMS:
            inputs = [self._inputs_of(arg) for arg in term.args]
            merged = frozenset().union(*inputs)
            is_word = term.op == "variable" or len(merged) > _MAX_PARTS
            self._inputs[term] = frozenset([term.samples]) if is_word else merged
            return
        self._inputs[term] = frozenset([term.samples])
        parts = sum((self._parts_of(arg) for arg in term.args), Counter[int]())
        self._parts[term] = parts if len(parts) <= _MAX_PARTS else Counter([term.samples])

    def _inputs_of(self, term: Term) -> frozenset[int]:
        return self._inputs.get(self.values.get(term.samples, term), frozenset())

    def _parts_of(self, term: Term) -> Counter[int]:
        term = self.values.get(term.samples, term)
        if term.op in _SUMS and term.samples not in self._words:
            return self._parts.get(term, Counter())
        is_left_out = term.value is not None or self._is_half_a_rotate(term)
        return Counter() if is_left_out else Counter([term.samples])

    def _is_half_a_rotate(self, term: Term) -> bool:
        """Code may add the halves of a summand one by one."""
        if term.op not in ("shl", "shr") or term.samples in self.values:
            return False
        count = term.detail if term.op == "shr" else term.width - term.detail
        return term.args[0].rotated_right(count).samples in self._sums

    def misfit(self, term: Term) -> Culprit | None:
        """For terms in the order that they were made."""
        self._note(term)
        strangers = [arg for arg in term.args if arg.args and arg.samples not in self.values]
        if term.op not in _SUMS:
            if sums := [arg for arg in strangers if arg.op in _SUMS]:
                return self.unfinished(sums[0], term)
            inputs = self._inputs[term]
            fits = not inputs or any(inputs <= self._inputs[m] for m in self._mixes_of(inputs))
            return None if fits else Culprit(term, self._nearest_mix(term), [])
        for arg in strangers:
            if arg.op not in _SUMS and not self._is_half_a_rotate(arg):
                is_rotate = any(half.op in ("shl", "shr") for half in term.args)
                return Culprit(term if is_rotate else arg, self._nearest_mix(arg), [])
        parts = self._parts[term]
        fits = not parts or any(parts <= self._parts[word] for word in self._sums_of(parts))
        return None if fits else Culprit(term, self._nearest_sum(term), [])

    def unfinished(self, term: Term, reader: Term) -> Culprit:
        """For a term that is used as a word, and is none."""
        if term.op not in _SUMS:
            return Culprit(reader, self._nearest_mix(term), [])
        for word in self._sums_of(self._parts.get(term, ())):
            if word.width == term.width and samples.is_constant((term - word).samples):
                adders = (t for t in self.steps_to(term) if t.args[-1].value is not None)
                last = max((t for t in adders if t.op in _SUMS), key=_number, default=term)
                return Culprit(last, word, [], has_wrong_constant=True)
        return Culprit(reader, self._nearest_sum(term), [])

    def steps_to(self, term: Term) -> list[Term]:
        """Back to the last known values, and those of them that are no words."""
        found, waiting = {term}, [term]
        while waiting:
            for arg in waiting.pop().args:
                if arg.args and arg not in found and arg.samples not in self._words:
                    found.add(arg)
                    waiting += [] if arg.samples in self.values else [arg]
        return sorted(found, key=_number)

    def _sums_of(self, summands: Iterable[int]) -> list[Term]:
        return [word for summand in summands for word in self._sums.get(summand, ())]

    def _mixes_of(self, words: Iterable[int]) -> list[Term]:
        return [mix for word in words for mix in self._mixes.get(word, ())]

    def _nearest_sum(self, term: Term) -> Term | None:
        parts = self._parts.get(term, Counter())
        return max(
            self._sums_of(parts),
            key=lambda word: ((parts & self._parts[word]).total(), -word.number),
            default=None,
        )

    def _nearest_mix(self, term: Term) -> Term | None:
        """Only if just one summand is made of exactly these words."""
        inputs = self._inputs_of(term)
        mixes = {m for m in self._mixes_of(inputs) if self._inputs[m] == inputs}
        summands = [mix for mix in mixes if mix.samples in self._sums]
        return summands[0] if len(summands) == 1 else None


def _number(term: Term) -> int:
    return term.number
