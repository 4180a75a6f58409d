"""An equation is taken for an instance of another only if it is one."""

from random import Random

from lanesmith.check.equiv.instances import Instances, extend
from lanesmith.check.equiv.prover import Prover
from lanesmith.check.terms.term import Pool, Taint, cone, substitute


def words(pool, name, count=3):
    return [pool.variable(f"{name}{i}", 32, Taint.DATA) for i in range(count)]


def expression(seed, inputs, changed_step=None):
    random, values = Random(seed), [*inputs]
    for step in range(8):
        x, y, n = values[-1], random.choice(values), random.randrange(1, 31)
        if step == changed_step:
            x, y, n = y, values[step % 3], n + 1
        values.append(random.choice([x + y, x - y, x ^ y, x & y, x << n ^ y, x ^ n, x * y]))
    return values[-1]


def test_a_match_is_always_a_substitution():
    outcomes = set()
    for seed in range(400):
        pool, random = Pool(), Random(seed)
        pattern = expression(seed, words(pool, "a"))
        inputs = random.choices(words(pool, "b"), k=3) if seed % 2 else words(pool, "b")
        target, mapping = expression(seed, inputs, random.choice([None, *range(8)])), {}
        outcomes.add(is_match := extend(mapping, [pattern], [target]))
        if is_match:
            variables = {each: mapping[each] for each in cone([pattern]) if each.op == "variable"}
            assert substitute([pattern], variables) == [target]
    assert outcomes == {True, False}


def lanes(count):
    pool = Pool()
    rows = [words(pool, f"lane {lane} word ") for lane in range(count)]
    return rows, [((a + b << 1) + (c ^ 5), (a << 1) + ((b << 1) + (c ^ 5))) for a, b, c in rows]


def test_one_lane_stands_for_all():
    _, pairs = lanes(16)
    assert Instances().needed(pairs) == pairs[:1]


def test_a_lane_that_takes_another_lanes_word_does_not():
    rows, pairs = lanes(3)
    a, b, _ = rows[2]
    pairs[2] = ((a + b << 1) + (rows[1][2] ^ 5), pairs[2][1])
    assert Instances().needed(pairs) == [pairs[0], pairs[2]]


def test_an_equation_that_was_not_proved_serves_no_other():
    pool, prover = Pool(), Prover(bitwise=False)
    first, second = ((x ^ x.equals(77777).extended(32), x) for x in words(pool, "x", 2))
    assert not prover.same(*first)
    assert prover.first_unproved([first, second]) == first
    assert not prover.same(*second)
