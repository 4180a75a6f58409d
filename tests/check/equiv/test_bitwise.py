"""The decision procedure for logic and rotations, against z3 on random terms."""

import operator
from random import Random

import pytest

from lanesmith.check.equiv.bitwise_sweep import BitwiseSweep
from lanesmith.check.terms import rotated_candidates, samples, solver
from lanesmith.check.terms.polynomials import ONES, rotate
from lanesmith.check.terms.term import Pool, Taint, join

LOGIC = (operator.xor, operator.xor, operator.and_, operator.or_)


def step(random, a, b, c):
    """Two spellings of one function of three words."""
    n, m, logic = random.randrange(1, 64), random.randrange(1, 64), random.choice(LOGIC)
    constant = random.choice([1 << n, ONES ^ 1 << n, random.getrandbits(64)])
    spellings = (
        lambda: ((a ^ b) ^ c, a ^ (c ^ b)),
        lambda: (~a & b, ~(a | ~b)),
        lambda: (a ^ ~b & c, (a ^ c) ^ b & c),
        lambda: (a | b, a ^ b ^ a & b),
        lambda: (a ^ constant ^ b, ~b ^ a ^ (ONES ^ constant)),
        lambda: (logic(a, b) & constant, logic(a & constant, b & constant)),
        lambda: (logic(a, b) << n, logic(a << n, b << n)),
        lambda: (logic(a, b) >> n, logic(a >> n, b >> n)),
        lambda: (a.rotated_right(n), join([a.bits(n, 64 - n), a.bits(0, n)])),
        lambda: (a.rotated_right(63), (a + a) + (a >> 63)),
        lambda: (a >> n | b << 64 - n, join([a.bits(n, 64 - n), b.bits(0, n)])),
        lambda: (
            (a.bits(0, 32).rotated_right(n % 32) ^ ~b.bits(32, 32)).extended(64),
            ((a & ONES >> 32 | a << 32) >> n % 32 ^ ~b >> 32) & ONES >> 32,
        ),
        lambda: (
            logic(a.rotated_right(n), b.rotated_right(m)),
            logic(a, b.rotated_right((m - n) % 64)).rotated_right(n),
        ),
    )
    return random.choice(spellings)()


def programs(seed, *, faulty=False):
    """Pairs of equal words. If `faulty`, some change in one bit for one input in 2^24."""
    random, pool = Random(seed), Pool()
    pairs = [(pool.variable(f"{name}{seed}", 64, Taint.DATA),) * 2 for name in "abc"]
    for number in range(12):
        lefts, rights = zip(*random.choices(pairs[-6:], k=3), strict=True)
        choice = random.random()
        left, right = step(Random(choice), *lefts)[0], step(Random(choice), *rights)[1]
        if faulty and number % 4 == 1:
            spike = ~pairs[0][0]
            for count in random.sample(range(64), 23):
                spike &= pairs[1][0].rotated_right(count)
            right ^= spike & 1 << random.randrange(64)
        pairs.append((left, right))
    return pairs


def swept(pairs):
    sweep = BitwiseSweep()
    for side in zip(*pairs, strict=True):
        sweep.visit(side)
    return sweep


@pytest.mark.parametrize("seed", range(30))
def test_rewritten_words_are_proved_equal(seed):
    sweep = swept(pairs := programs(seed))
    assert all(sweep.same(*pair) for pair in pairs)


@pytest.mark.parametrize("seed", range(30))
def test_what_is_proved_equal_is_equal_for_z3_too(seed):
    """The samples miss these faults, so they suggest matches that are false."""
    sweep = swept(pairs := programs(seed, faulty=True))
    left, right = pairs[4]
    assert left.samples == right.samples
    assert not sweep.same(left, right)
    words = [word for pair in pairs for word in pair]
    for i, word in enumerate(words):
        for other in words[:i]:
            if other is not word and sweep.same(word, other):
                assert solver.always(word.equals(other))


def test_a_rotation_or_a_complement_is_not_the_word_itself():
    pool = Pool()
    a, b = (pool.variable(name, 64, Taint.DATA) for name in "ab")
    turned = [a.rotated_right(n) & b.rotated_right(n) for n in range(64)]
    words = [*turned, *(~a.rotated_right(n) | ~b.rotated_right(n) for n in range(64))]
    sweep = BitwiseSweep()
    sweep.visit(words)
    assert [sweep.same(words[5], word) for word in words].count(True) == 1
    assert not sweep.unproved


def test_a_sum_is_an_unknown():
    pool = Pool()
    a, b = (pool.variable(name, 64, Taint.DATA) for name in "ab")
    words = [(a + b) ^ a ^ b, (a + b) ^ (a ^ b), (a - b) ^ a ^ b, a.like(0)]
    sweep = BitwiseSweep()
    sweep.visit(words)
    assert [sweep.same(words[0], word) for word in words] == [True, True, False, False]


@pytest.mark.parametrize("count", [0, 1, 31, 63])
def test_samples_give_the_rotation_and_the_constant(count):
    word = Pool().variable("a", 64, Taint.DATA)
    other = word.rotated_right(count) ^ 0x8082
    assert samples.pick(other.samples) == rotate(samples.pick(word.samples), count) ^ 0x8082
    assert list(rotated_candidates.rotations(other, word)) == [count]
    known = rotated_candidates.RotatedCandidates()
    known.add(word)
    assert list(known.find(other)) == [(word, 0x8082)]
