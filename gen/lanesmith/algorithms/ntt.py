"""Arithmetic in Z_q[x]/(x^256 + 1), for HAETAE and ML-DSA. It uses the public API alone.

Each transform sees the coefficients as a 16 x 16 matrix, and takes one pass over its columns and
one over its rows. A lane holds one column or row. docs/reference/ntt.md derives the formulas and
the ranges.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import isqrt
from typing import NamedTuple

from lanesmith.api import (
    Array,
    Index,
    KernelDefinition,
    Vector,
    i32x4,
    kernel,
    loop,
    mul_high_doubled,
    mul_wide,
    shuffle,
    step,
    table,
    transpose,
    view,
)

R = 2**32
INT32_MAX = 2**31 - 1


class Factor(NamedTuple):
    """A constant w modulo q, and its companion round(w * 2^31 / q)."""

    w: Vector | int
    companion: Vector | int


@dataclass(frozen=True)
class Ring:
    """`root` has order 512 modulo `q`. Each bound is the largest magnitude, inclusive."""

    name: str
    q: int
    root: int

    @property
    def ntt_growth(self) -> int:
        return 8 * (self.q - 1)  # Each layer adds one product.

    @property
    def ntt_input(self) -> int:
        return self.ntt_output - self.ntt_growth

    @property
    def ntt_output(self) -> int:
        return INT32_MAX

    @property
    def inverse_input(self) -> int:
        return INT32_MAX // 16  # A row is summed before it is reduced.

    @property
    def pointwise_input(self) -> int:
        return isqrt(2**31 * self.q - 1)

    def power(self, exponent: int, scale: int = 1) -> tuple[int, int]:
        """scale * root^exponent, centred, and its companion."""
        q = self.q
        w = (scale * pow(self.root, exponent, q) + q // 2) % q - q // 2
        return w, (w * 2**31 + q // 2) // q

    def times(self, a: Vector, factor: Factor) -> Vector:
        """Barrett multiplication: a * w modulo q, under q in magnitude for every a."""
        return a * factor.w - mul_high_doubled(a, factor.companion, rounded=True) * self.q


RINGS = {ring.name: ring for ring in (Ring("haetae", 64513, 426), Ring("mldsa", 8380417, 1753))}


def brv(value: int, bits: int) -> int:
    return int(f"{value:0{bits}b}"[::-1], 2)


def ntt(ring: Ring) -> KernelDefinition:
    def four_layers(x: list[Vector], first: int, zeta: Callable[[int], Factor]) -> list[Vector]:
        """Cooley-Tukey. Node n of the tree splits by zeta(n), into nodes 2n and 2n + 1."""
        for layer in range(4):
            half = 8 >> layer
            for node, start in enumerate(range(0, 16, 2 * half), 1 << layer):
                with step("layer {}", first + layer):
                    w = zeta(node)
                    for j in range(start, start + half):
                        t = ring.times(x[j + half], w)
                        x[j], x[j + half] = x[j] + t, x[j] - t
        return x

    def in_row(row: int, node: int) -> tuple[int, int]:
        """A row is the subtree under node 16 + row."""
        width = 1 << (node.bit_length() - 1)
        return ring.power(brv((16 + row) * width + node - width, 8))

    @kernel(
        f"int32_t a[256] // in: |a[i]| <= {ring.ntt_input}; "
        f"out: at most {ring.ntt_growth} above the largest input, in magnitude",
        name=f"{ring.name}_ntt",
        summary=f"a[i] becomes a({ring.root}^(2 brv(i) + 1)) modulo {ring.q}, unreduced.",
    )
    def forward(a: Array) -> None:
        for i in loop(4):
            x = four_layers(_columns(a, i), 1, lambda node: Factor(*ring.power(brv(node, 8))))
            _store_columns(a, i, x)
        zetas = _RowFactors(in_row, range(1, 16))
        for i in loop(4):
            _store_rows(a, i, four_layers(_rows(a, i), 5, partial(zetas.load, i)))

    return forward


def invntt_tomont(ring: Ring) -> KernelDefinition:
    """Two cyclic transforms, each with a twist: 264 products, where Gentleman-Sande takes 288."""

    def cyclic(x: list[Vector], first: int) -> list[Vector]:
        """The inverse DFT of 16 points in bit-reversed order. Of its 32 twiddles, 15 are 1."""
        for layer in range(4):
            half = 1 << layer
            with step("layer {}", first + layer):
                for j in (j for j in range(16) if not j & half):
                    t = x[j + half]
                    if k := j % half:
                        t = ring.times(t, Factor(*ring.power(-256 * k // half)))
                    x[j], x[j + half] = x[j] + t, x[j] - t
        return x

    def twisted(x: list[Vector], factor: Callable[[int], Factor]) -> list[Vector]:
        with step("twist"):
            return [ring.times(x[j], factor(j)) for j in range(16)]

    def in_row(row: int, j: int) -> tuple[int, int]:
        return ring.power(-(2 * brv(row, 4) + 1) * j, scale=R // 256)

    @kernel(
        f"int32_t a[256] // in: |a[i]| <= {ring.inverse_input}; out: |a[i]| < {ring.q}",
        name=f"{ring.name}_invntt_tomont",
        summary=f"The inverse of {ring.name}_ntt, times 2^32, modulo {ring.q}.",
    )
    def inverse(a: Array) -> None:
        twists = _RowFactors(in_row, range(16))
        for i in loop(4):
            _store_rows(a, i, twisted(cyclic(_rows(a, i), 1), partial(twists.load, i)))
        for i in loop(4):
            x = twisted(cyclic(_columns(a, i), 5), lambda j: Factor(*ring.power(-16 * j)))
            _store_columns(a, i, x)

    return inverse


def pointwise_montgomery(ring: Ring) -> KernelDefinition:
    q, q_inverse = ring.q, pow(ring.q, -1, R)

    # Both give (a b - m q) / R, where m = a b / q modulo R. The first spares the multiplier, and
    # the second dispatch slots, so a mix is faster than either.
    def by_wide_products(a: Vector, b: Vector) -> Vector:
        ab = mul_wide(a, b)
        mq = mul_wide(_halves(ab, 0) * q_inverse, q)
        return _halves([x - y for x, y in zip(ab, mq, strict=True)], 1)

    def by_high_halves(a: Vector, b: Vector) -> Vector:
        return (mul_high_doubled(a, b) - mul_high_doubled(a * b * q_inverse, q)) >> 1

    forms = [by_wide_products if j % 8 in (2, 5, 7) else by_high_halves for j in range(32)]

    @kernel(
        f"int32_t c[256] // written: |c[i]| < {q}",
        "const int32_t a[256] // read",
        f"const int32_t b[256] // read: |a[i] b[i]| < {q} * 2^31, "
        f"as when both are at most {ring.pointwise_input}",
        name=f"{ring.name}_pointwise_montgomery",
        summary=f"c[i] = a[i] b[i] / 2^32 modulo {q}.",
    )
    def pointwise(c: Array, a: Array, b: Array) -> None:
        for i in loop(64 // len(forms)):
            for j, form in enumerate(forms):
                at = len(forms) * i + j
                with step("vector {}", j):
                    c[at] = form(a[at], b[at])

    return pointwise


class _RowFactors:
    """A table of `factor(row, n)` for each n of `numbers`, with four rows to a vector."""

    def __init__(self, factor: Callable[[int, int], tuple[int, int]], numbers: range) -> None:
        self.numbers = numbers
        order = product(range(4), numbers, range(2), range(4))
        self.table = table(i32x4, (factor(4 * i + lane, n)[k] for i, n, k, lane in order))

    def load(self, i: Index, n: int) -> Factor:
        at = 2 * (len(self.numbers) * i + self.numbers.index(n))
        return Factor(self.table[at], self.table[at + 1])


def _columns(a: Array, i: Index) -> list[Vector]:
    """Columns 4i to 4i + 3, one in each lane."""
    with step("load"):
        return [a[4 * j + i] for j in range(16)]


def _store_columns(a: Array, i: Index, x: Sequence[Vector]) -> None:
    with step("store"):
        for j in range(16):
            a[4 * j + i] = x[j]


def _rows(a: Array, i: Index) -> list[Vector]:
    """Rows 4i to 4i + 3, one in each lane."""
    with step("load"):
        squares = [[a[16 * i + 4 * row + j] for row in range(4)] for j in range(4)]
        return [x for square in squares for x in transpose(square)]


def _store_rows(a: Array, i: Index, x: Sequence[Vector]) -> None:
    with step("store"):
        for j in range(4):
            for row, vector in enumerate(transpose(x[4 * j : 4 * j + 4])):
                a[16 * i + 4 * row + j] = vector


def _halves(wide: Iterable[Vector], which: int) -> Vector:
    """The low (0) or high (1) halves of four 64-bit lanes."""
    first, second = (view(x, i32x4) for x in wide)
    return shuffle(first, second, lanes=range(which, 8, 2))


KERNELS = {
    f"{name}_{function.__name__}": function(ring)
    for name, ring in RINGS.items()
    for function in (ntt, invntt_tomont, pointwise_montgomery)
}
