"""The SHA-2 constants, derived as FIPS 180-4 defines them."""

from itertools import count as count_from
from itertools import islice
from math import isqrt


def fractional_roots(degree: int, count: int, bits: int) -> tuple[int, ...]:
    """The first `bits` bits of the fractional parts of the roots of the first primes."""
    primes = (n for n in count_from(2) if all(n % d for d in range(2, isqrt(n) + 1)))
    return tuple(_root(p << degree * bits, degree) % (1 << bits) for p in islice(primes, count))


def _root(number: int, degree: int) -> int:
    root = 0
    for bit in reversed(range(number.bit_length() // degree + 1)):
        if (root | 1 << bit) ** degree <= number:
            root |= 1 << bit
    return root
