"""Constant-time idioms are proved, though their masks hide nearly every value from the samples."""

import operator
from functools import reduce

import pytest

from check.random_kernels import assembly, faults
from lanesmith.api import i32x4, kernel, loop, u32x4, view
from lanesmith.api.definition import describe


def is_zero(x):
    return ~view(view(x | -x, i32x4) >> 31, u32x4)


def equality(a, slip):
    return is_zero(reduce(operator.or_, (a[i] ^ a[12 + i] for i in range(12 - slip))))


def look_up(a, slip):
    numbers = [*range(15), 15 + 0x5A5A5A00 * slip]
    return reduce(operator.or_, (a[i] & is_zero(a[16] ^ n) for i, n in enumerate(numbers)))


def common_bits(a, slip):
    return reduce(operator.and_, (a[i] for i in range(32 - slip)))


def carryless_product(a, slip):
    return reduce(operator.xor, ((a[0] << i) & -((a[1] >> i) & 1) for i in range(32 - slip)))


def minimum(a, slip):
    least = a[0]
    for i in range(1, 6):
        x = a[i]
        below = (~x & least) | (~(x ^ least) & (x - least - slip * (i == 5)))
        least ^= -(below >> 31) & (x ^ least)
    return least + (is_zero(a[5] ^ 77) & slip)


def ladder(a, slip):
    low, high, bits = u32x4(1), a[0], view(a[1], i32x4)
    for _ in loop(32 - slip):
        mask = view(bits >> 31, u32x4)
        swap = (low ^ high) & mask
        x, y = low ^ swap, high ^ swap
        x, y = x * x, x * y
        swap = (x ^ y) & mask
        low, high, bits = x ^ swap, y ^ swap, bits << 1
    return low


def described(idiom, slip):
    @kernel("uint32_t out[4]", "const uint32_t a[128]", name="example")
    def example(out, a):
        out[0] = idiom(a, slip)

    return describe(example)


IDIOMS = [equality, look_up, common_bits, carryless_product, minimum, ladder]


@pytest.mark.parametrize("idiom", IDIOMS)
def test_an_idiom_is_proved(idiom):
    assert faults(assembly(described(idiom, 0)), described(idiom, 0)) == {}


@pytest.mark.parametrize("idiom", IDIOMS)
def test_a_slip_in_an_idiom_comes_with_an_input(idiom):
    witness = faults(assembly(described(idiom, 1)), described(idiom, 0))["equivalence"].witness
    assert witness.found != witness.expected
