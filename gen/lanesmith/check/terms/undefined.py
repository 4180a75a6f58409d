"""The bits that a caller leaves undefined, such as those above a narrow argument.

A term's taint is that of its worst variable, which would condemn a byte argument once masked.
So these bits are followed one by one, and a term that none of them reaches is rebuilt without them.
"""

from collections.abc import Callable

from lanesmith.check.terms.term import Term, cone, rebuild

_CARRYING = ("add", "sub", "mul")


class Undefined:
    def __init__(self, is_undefined: Callable[[Term], bool]) -> None:
        """`is_undefined` is asked of variables."""
        self._is_undefined = is_undefined
        self._known: dict[Term, tuple[int, Term]] = {}

    def bits(self, term: Term) -> int:
        """Those that may depend on an undefined variable."""
        return self._study(term)[0]

    def zeroed(self, term: Term) -> Term:
        """Its value if every undefined variable is zero."""
        return self._study(term)[1]

    def _study(self, root: Term) -> tuple[int, Term]:
        known = self._known
        for term in cone([root], known):
            if term in known:
                continue
            if term.op == "variable" and self._is_undefined(term):
                known[term] = term.mask, term.like(0)
            elif not any(known[arg][1] is not arg for arg in term.args):
                known[term] = 0, term
            else:
                masks, args = zip(*(known[arg] for arg in term.args), strict=True)
                known[term] = _reached(term, masks[0], masks[-1]) & term.used, rebuild(term, args)
        return known[root]


def _reached(term: Term, first: int, last: int) -> int:
    """From the undefined bits of its first and last arguments."""
    either = first | last
    if term.op in ("and", "or", "xor"):
        return either
    if term.op in _CARRYING:
        return -(either & -either)
    if term.op == "shl":
        return first << term.detail
    if term.op in ("shr", "extract"):
        return first >> term.detail
    if term.op == "sar":
        return first - (first >> term.width - 1 << term.width) >> term.detail
    if term.op == "concat":
        return first | last << term.detail
    return -1 if either else 0
