"""The normal form of sums, in which neither order nor grouping matters."""

import heapq
from typing import NamedTuple

from lanesmith.check.terms.term import Term


class Sum(NamedTuple):
    factors: dict[Term, int]  # Of the terms that are no sums themselves. None is zero.
    constant: int


def normal_sum(plus: Term, minus: Term | None = None, *, scaled: bool = False) -> Sum:
    """Of `plus` - `minus`, modulo their width. With `scaled`, a left shift is a product.

    The newest term is opened first, so what the two share cancels without being opened.
    """
    mask = plus.mask
    pending: dict[Term, int] = {}
    queue: list[tuple[int, Term]] = []

    def include(term: Term, factor: int) -> None:
        if term not in pending:
            heapq.heappush(queue, (-term.number, term))
        pending[term] = (pending.get(term, 0) + factor) & mask

    include(plus, 1)
    if minus is not None:
        include(minus, -1)
    factors, constant = {}, 0
    while queue:
        term = heapq.heappop(queue)[1]
        if not (factor := pending[term]):
            continue
        if term.op == "constant":
            constant += factor * term.detail
        elif parts := _parts(term, scaled):
            for part, weight in parts:
                include(part, factor * weight)
        else:
            factors[term] = factor
    return Sum(factors, constant & mask)


def is_linear(term: Term) -> bool:
    """Whether the scaled normal form opens it."""
    return bool(_parts(term, scaled=True))


def _parts(term: Term, scaled: bool) -> list[tuple[Term, int]]:
    if term.op == "add" or (term.op == "xor" and not term.args[0].used & term.args[1].used):
        return [(arg, 1) for arg in term.args]
    if term.op == "sub":
        return [(term.args[0], 1), (term.args[1], -1)]
    if term.op == "mul" and term.args[1].op == "constant":
        return [(term.args[0], term.args[1].detail)]
    if term.op == "shl" and scaled:
        return [(term.args[0], 1 << term.detail)]
    return []


def distance(term: Term, origin: Term) -> int | None:
    """`term` - `origin` as a signed number, if it is the same for all inputs."""
    factors, constant = normal_sum(term, origin, scaled=True)
    return None if factors else constant - (constant >> term.width - 1 << term.width)
