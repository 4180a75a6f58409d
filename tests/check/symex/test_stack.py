"""Places in a realigned stack are held against every address that sp can have on entry."""

from itertools import combinations
from random import Random

from lanesmith.check.symex.stack import Stack, StackRules
from lanesmith.check.terms.term import Pool, Taint, substitute

ENTRIES = range(0x7000 + 8, 0x7100, 16)


def addresses(random, origin):
    found = [origin]
    for _ in range(6):
        start = random.choice(found) + 8 * random.randrange(-20, 8)
        found.append(start & -random.choice([1, 1, 8, 16, 32, 64]))
    return found


def test_what_a_place_claims_holds_for_every_entry():
    apart = 0
    for seed in range(150):
        origin = Pool().variable("sp", 64, Taint.FRAME)
        terms = addresses(Random(seed), origin)
        rules = StackRules(return_bytes=8)
        places = [Stack(origin, rules).place(term) for term in terms]
        for entry in ENTRIES:
            values = [each.value for each in substitute(terms, {origin: origin.like(entry)})]
            for place, value in zip(places, values, strict=True):
                assert 0 <= entry + place.offset - value <= place.anchor.slack
                assert all(value % n == 0 for n in (16, 32, 64) if place.is_aligned(n))
            for (first, x), (second, y) in combinations(zip(places, values, strict=True), 2):
                assert x - y >= first.least_above(second)
                stack = Stack(origin, rules)
                if first.anchor == second.anchor:
                    assert x - y == first.offset - second.offset
                elif stack.claim(first, 8) and stack.claim(second, 8):
                    assert abs(x - y) >= 8
                    apart += 1
    assert apart > 1000
