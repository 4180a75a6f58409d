"""The three verdicts on an NTT kernel each fail alone, and forms say only what is true."""

import re
from dataclasses import replace
from math import prod
from random import Random

import pytest

from check.listing import Listing
from lanesmith.algorithms import ntt
from lanesmith.algorithms.ntt_claims import specification_of
from lanesmith.api import kernel, mul_high_doubled
from lanesmith.api.definition import describe
from lanesmith.check.arithmetic import claims
from lanesmith.check.arithmetic.forms import Algebra, Atom
from lanesmith.check.arithmetic.numbers import Numbers
from lanesmith.check.arithmetic.residues import ROUNDING, Residues
from lanesmith.check.driver.run import Check, Request
from lanesmith.check.terms.term import Pool, Taint, substitute
from support.paths import KERNELS

HAETAE = ntt.RINGS["haetae"]
Q = HAETAE.q


def failures(definition, name, **changes):
    findings = claims.prove(describe(definition), replace(specification_of(name), **changes))
    assert findings.proved == {*claims.CHECKS}
    return {check: fault.message for check, fault in findings.faults.items()}


def test_a_wrong_instruction_fails_equivalence_alone():
    listing = Listing("haetae_ntt")
    at = listing.find("mls")[5]
    listing.lines[at] = listing.lines[at].replace("mls", "mla")
    report = Check(listing.source, Request("haetae_ntt", skipped=["assemblers"])).run()
    statuses = [(verdict.check, verdict.status) for verdict in report.verdicts[:3]]
    assert statuses == [("equivalence", "failed"), ("ranges", "proved"), ("congruence", "proved")]
    assert report.verdicts[0].witness


def ring_with(change):
    class Changed(ntt.Ring):
        def power(self, exponent, scale=1):
            return change(super().power, exponent, scale)

    return Changed(HAETAE.name, Q, HAETAE.root)


def test_one_wrong_twiddle_fails_congruence_alone():
    ring = ring_with(lambda power, exponent, scale: power(exponent + 2 * (exponent == 77), scale))
    assert [*failures(ntt.ntt(ring), "haetae_ntt")] == ["congruence"]


def test_one_wrong_companion_fails_ranges_alone():
    def change(power, exponent, scale):
        w, companion = power(exponent, scale)
        return w, companion + 9 * (exponent == 77)

    assert [*failures(ntt.ntt(ring_with(change)), "haetae_ntt")] == ["ranges"]


def test_a_wrong_scale_fails_congruence_alone():
    ring = ring_with(lambda power, exponent, scale: power(exponent, scale * (1 + (scale != 1))))
    found = failures(ntt.invntt_tomont(ring), "haetae_invntt_tomont")
    right = 2**24 % Q
    message = f"modulo {Q}, a[0] takes a[0] times {2 * right % Q}, where {right} is right"
    assert found == {"congruence": message}


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("haetae_invntt_tomont", {"input_bound": 2**27}, "may reach 2,147,483,648, beyond 32 bits"),
        ("haetae_pointwise_montgomery", {"product_bound": Q * 2**31}, f"may reach {Q:,}, but"),
        ("haetae_pointwise_montgomery", {"output_bound": Q - 2}, f"may reach {Q - 1:,}, but"),
    ],
)
def test_a_range_that_is_off_by_one_fails_ranges_alone(name, changes, reason):
    found = failures(ntt.KERNELS[name], name, **changes)
    assert [*found] == ["ranges"]
    assert reason in found["ranges"]


def test_too_little_growth_fails_ranges_alone():
    found = failures(ntt.KERNELS["haetae_ntt"], "haetae_ntt", growth=4 * Q)
    assert [*found] == ["ranges"]
    assert "may exceed the largest input" in found["ranges"]


@pytest.mark.parametrize(("error", "failed"), [(0, []), (2, ["congruence"])])
def test_montgomery_is_derived_and_not_recognised(error, failed):
    """With a wrong inverse the shape is the same, but the low halves no longer cancel."""

    @kernel("int32_t c[4]", "const int32_t a[4]", "const int32_t b[4]")
    def product(c, a, b):
        m = a[0] * (b[0] * (pow(Q, -1, 2**32) + error))
        c[0] = (mul_high_doubled(a[0], b[0]) + (0 - mul_high_doubled(m, Q))) >> 1

    assert [
        *failures(product, "haetae_pointwise_montgomery", length=4, output_bound=Q + 1)
    ] == failed


def test_the_bound_on_products_does_not_cover_the_old_output():
    def failed(first):
        @kernel("int32_t c[4]", "const int32_t a[4]", "const int32_t b[4]")
        def product(c, a, b):
            c[0] = mul_high_doubled({"a": a, "c": c}[first][0], b[0]) >> 1

        return failures(product, "haetae_pointwise_montgomery", length=4)

    assert "ranges" not in failed("a")
    assert "ranges" in failed("c")


def test_the_inverse_is_held_to_seven_products_whatever_its_description_states(monkeypatch):
    monkeypatch.setattr(ntt.Ring, "inverse_input", Q)
    assert specification_of("haetae_invntt_tomont").input_bound == 7 * (Q - 1)


@pytest.mark.parametrize("ring", ntt.RINGS)
def test_the_ranges_that_are_proved_are_the_headers(ring):
    def stated(function, pattern):
        text = (KERNELS / "cortex-a72" / f"{ring}_{function}.S").read_text()
        return specification_of(f"{ring}_{function}"), *map(int, re.search(pattern, text).groups())

    proved, most, growth = stated("ntt", r"\| <= (\d+); out: at most (\d+) above")
    assert (proved.input_bound, proved.growth) == (most, growth)
    proved, most, limit = stated("invntt_tomont", r"\| <= (\d+); out: \S+ < (\d+)")
    assert (proved.input_bound, proved.output_bound) == (most, limit - 1)
    proved, limit, factor = stated("pointwise_montgomery", r"(?s)\| < (\d+);.*?< (\d+) \* 2\^31")
    assert (proved.output_bound, proved.product_bound) == (limit - 1, factor * 2**31 - 1)


BITS, MODULUS = 8, 11


def signed(value):
    return value - (value >> BITS - 1 << BITS)


def small_step(random, x, y):
    w, count = random.randrange(-5, 6), random.randrange(1, BITS)
    companion, q = x.like(round(w * 2 ** (BITS - 1) / MODULUS)), x.like(MODULUS)
    m = x * y * pow(MODULUS, -1, 2**BITS)
    return random.choice(
        [
            x + y,
            x - y,
            x * y,
            x * w + count,
            x.shifted_signed(count),
            x.times_doubled(y, rounded=count % 2 == 1),
            x.times_wide(y, signed=True).bits(count, BITS),
            x * w - x.times_doubled(companion, rounded=True) * q,
            (x.times_wide(y, signed=True) - m.times_wide(q, signed=True)).bits(BITS, BITS),
            (x.times_doubled(y, rounded=False) - m.times_doubled(q, rounded=False)).shifted_signed(
                1
            ),
        ]
    )


def test_bounds_and_residues_hold_for_every_input_at_a_small_width():
    bounded = determined = 0
    for seed in range(150):
        random, pool = Random(seed), Pool()
        terms = [pool.variable(name, BITS, Taint.DATA) for name in "ab"]
        ranges = [range(low, low + 7) for low in (random.choice([-128, -40, -3, 121]), -3)]
        inputs = {
            term: Atom(each[0], each[-1], entry=(term.name, 0))
            for term, each in zip(terms, ranges, strict=True)
        }
        for _ in range(3):
            terms.append(small_step(random, terms[-1], random.choice(terms)))
        numbers = Numbers(inputs, MODULUS, Algebra({}))
        (form,) = numbers.results(terms[-1:])
        if numbers.overflows:
            continue
        (low, high), residue = form.bounds(), Residues(MODULUS).of(form)
        is_known = all(name != ROUNDING for factors in residue for name, _ in factors)
        bounded, determined = bounded + 1, determined + is_known
        for values in ({"a": a, "b": b} for a in ranges[0] for b in ranges[1]):
            (result,) = substitute(terms[-1:], {t: t.like(values[t.name]) for t in inputs})
            assert low <= signed(result.value) <= high, seed
            if is_known:
                parts = (n * prod(values[name] for name, _ in at) for at, n in residue.items())
                assert (sum(parts) - signed(result.value)) % MODULUS == 0, seed
    assert bounded > 60
    assert determined > 20
