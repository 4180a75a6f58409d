"""Gives each term a form that it equals modulo 2^width, and notes where it must equal it outright.

Sums and low products may wrap, since they keep the congruence. A lane is read as a number by a high
or wide product, by a signed shift, and as a result; there its form must fit. The one exception is
the factor of a multiple of the modulus, where any representative serves: it is taken as it wraps.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lanesmith.check.arithmetic.forms import Algebra, Atom, Form, alone
from lanesmith.check.terms.term import Term, cone

_READ_AS_NUMBERS = ("doubled", "signed_product")


class Overflow(NamedTuple):
    term: Term
    reach: int


class NotArithmetic(Exception):
    def __init__(self, term: Term) -> None:
        self.term = term


class Numbers:
    """After an overflow it goes on as if the value had fitted."""

    def __init__(self, inputs: Mapping[Term, Atom], modulus: int, algebra: Algebra) -> None:
        self.overflows: list[Overflow] = []
        self._modulus, self._algebra = modulus, algebra
        self._forms = {term: alone(atom) for term, atom in inputs.items()}
        self._wrapped: dict[Term, Form] = {}

    def results(self, roots: Sequence[Term]) -> list[Form]:
        terms = cone(roots)
        factors = {
            factor
            for term in terms
            if term.op in _READ_AS_NUMBERS and not self._is_multiple(term.args[1])
            for factor in term.args
        }
        for term in (term for term in terms if term not in self._forms):
            form = self._forms[term] = self._form(term)
            # Its low and high products need share only this one atom, which keeps forms short.
            if term in factors and len(form.parts) > 1:
                self._forms[term] = alone(Atom(*self._require_fit(term, form), equal=form))
        return [self._number(root) for root in roots]

    def _form(self, term: Term) -> Form:
        if term.op == "constant":
            return Form({}, _signed(term))
        left, right = self._forms[term.args[0]], self._forms[term.args[-1]]
        algebra = self._algebra
        if term.op == "add" or (term.op == "xor" and not term.args[0].used & term.args[1].used):
            return left + right
        if term.op == "sub":
            return left - right
        if term.op == "shl":
            return left.scaled(1 << term.detail)
        if term.op == "mul":
            return algebra.times(left, right)
        if term.op == "extract":
            return algebra.quotient(left, term.detail)
        if term.op == "sar":
            return algebra.quotient(self._number(term.args[0]), term.detail)
        if term.op == "signed_product":
            return self._whole_product(*term.args)
        if term.op == "doubled":
            rounding = Form({}, term.detail << term.width - 2)
            high = algebra.quotient(self._whole_product(*term.args) + rounding, term.width - 1)
            self._require_fit(term, high)  # Or it would saturate.
            return high
        raise NotArithmetic(term)

    def _whole_product(self, left: Term, right: Term) -> Form:
        factor = self._as_it_wraps(left) if self._is_multiple(right) else self._number(left)
        return self._algebra.times(factor, self._number(right))

    def _is_multiple(self, term: Term) -> bool:
        return term.value is not None and _signed(term) % self._modulus == 0

    def _number(self, term: Term) -> Form:
        self._require_fit(term, self._forms[term])
        return self._forms[term]

    def _as_it_wraps(self, term: Term) -> Form:
        form, half = self._forms[term], 1 << term.width - 1
        if form.magnitude() < half:
            return form
        wrapped = Atom(-half, half - 1, congruent=(form, 2 * half))
        return self._wrapped.setdefault(term, alone(wrapped))

    def _require_fit(self, term: Term, form: Form) -> tuple[int, int]:
        (low, high), half = form.bounds(), 1 << term.width - 1
        if low < -half or high >= half:
            self.overflows.append(Overflow(term, high if high >= half else low))
        return max(low, -half), min(high, half - 1)


def _signed(constant: Term) -> int:
    return constant.detail - (constant.detail >> constant.width - 1 << constant.width)
