"""The normal form of logic and shifts: an xor of masked products of rotated 64-bit words.

At any one bit, the factors are distinct bits of the words, and the form is that bit's algebraic
normal form. So two expressions in the same words are equal exactly if their forms are.
"""

BITS = 64
ONES = (1 << BITS) - 1

Product = frozenset[int]  # A factor is a word's number * BITS + its rotation to the right.
Polynomial = dict[Product, int]  # Each product's mask, which is never zero.
CONSTANT: Product = frozenset()


def rotate(value: int, count: int) -> int:
    """To the right, by any count."""
    count %= BITS
    return (value >> count | value << BITS - count) & ONES


def include(total: Polynomial, product: Product, mask: int) -> None:
    if mask := total.pop(product, 0) ^ mask:
        total[product] = mask


def xor(left: Polynomial, right: Polynomial) -> Polynomial:
    total = dict(left)
    for product, mask in right.items():
        include(total, product, mask)
    return total


def conjunction(left: Polynomial, right: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for product, mask in left.items():
        for other, other_mask in right.items():
            include(total, product | other, mask & other_mask)
    return total


def replace(total: Polynomial, factor: int, value: Polynomial) -> None:
    """`value` must not hold `factor`."""
    for product in [product for product in total if factor in product]:
        rest, mask = product - {factor}, total.pop(product)
        for other, other_mask in value.items():
            include(total, rest | other, mask & other_mask)
