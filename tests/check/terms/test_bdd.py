"""Decision diagrams equate exactly the terms of logic and shifts that agree on every input."""

import operator
from functools import reduce
from itertools import combinations, product
from random import Random

import pytest

from lanesmith.check.terms import bdd
from lanesmith.check.terms.term import Pool, Taint, join

BITS, EFFORT = 4, 100_000
MASK = (1 << BITS) - 1
INPUTS = list(product(range(MASK + 1), repeat=2))


def step(random):
    """One operation on terms, and the same on integers."""
    n, constant = random.randrange(1, BITS), random.getrandbits(BITS)
    logic = random.choice([operator.and_, operator.or_, operator.xor])
    return random.choice(
        [
            *[(logic, logic)] * 8,
            (lambda a, _: logic(a, constant),) * 2,
            (lambda a, _: ~a,) * 2,
            (lambda a, _: a << n,) * 2,
            (lambda a, _: a >> n,) * 2,
            (lambda a, _: a.shifted_signed(n), lambda a, _: a - (a >> BITS - 1 << BITS) >> n),
            (
                lambda a, b: join([a.bits(n, BITS - n), b.bits(0, n)]),
                lambda a, b: a >> n | b << BITS - n,
            ),
        ]
    )


def test_diagrams_agree_with_truth_tables():
    equal_pairs = 0
    for seed in range(12):
        random, pool = Random(seed), Pool()
        variables = [pool.variable(name, BITS, Taint.DATA) for name in "ab"]
        tables = {term: [pair[i] for pair in INPUTS] for i, term in enumerate(variables)}
        for _ in range(40):
            on_terms, on_integers = step(random)
            left, right = random.choices(list(tables), k=2)
            table = [value & MASK for value in map(on_integers, tables[left], tables[right])]
            tables[on_terms(left, right)] = table
        for left, right in combinations(tables, 2):
            is_equal = tables[left] == tables[right]
            assert bdd.equal(left, right, variables, EFFORT) == is_equal, seed
            equal_pairs += is_equal
    assert equal_pairs > 20


@pytest.mark.parametrize("logic", [operator.and_, operator.or_, operator.xor])
def test_a_long_chain_is_equal_in_any_order_but_not_with_a_link_missing(logic):
    pool = Pool()
    words = [pool.variable(f"w{i}", 32, Taint.DATA) for i in range(200)]
    shuffled = Random(0).sample(words, len(words))
    assert bdd.equal(reduce(logic, words), reduce(logic, shuffled), words, EFFORT)
    assert not bdd.equal(reduce(logic, words), reduce(logic, shuffled[1:]), words, EFFORT)


def test_running_out_of_effort_is_no_proof():
    pool = Pool()
    words = a, b, c = [pool.variable(name, 32, Taint.DATA) for name in "abc"]
    left, right = (a & b) | (a & c) | (b & c), (a & b) ^ (c & (a ^ b))
    assert bdd.equal(left, right, words, EFFORT)
    assert not bdd.equal(left, right, words, 1)


def test_a_sum_is_no_logic():
    pool = Pool()
    words = a, b = [pool.variable(name, 32, Taint.DATA) for name in "ab"]
    assert not bdd.equal(a + b, a ^ b, words, EFFORT)
