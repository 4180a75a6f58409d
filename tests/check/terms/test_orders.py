"""Signed comparisons, and the doubled product as x86-64 has to spell it, for all small numbers."""

from itertools import product

import pytest

from lanesmith.check.terms.orders import doubled_from_product, signed_below
from lanesmith.check.terms.term import Pool, Taint, substitute

BITS = 4


def test_signed_order():
    pool = Pool()
    for x, y in product(range(-8, 8), repeat=2):
        assert signed_below(pool.constant(BITS, x), pool.constant(BITS, y)).value == (x < y)


@pytest.mark.parametrize("rounded", [False, True])
def test_the_doubled_product_from_the_whole_one(rounded):
    pool = Pool()
    left, right = (pool.variable(name, BITS, Taint.DATA) for name in "xy")
    for x, y in product([left.like(n) for n in range(1 << BITS)], repeat=2):
        spelled = [doubled_from_product(left, each, rounded=rounded) for each in (right, y)]
        assert substitute(spelled, {left: x, right: y}) == [x.times_doubled(y, rounded=rounded)] * 2
