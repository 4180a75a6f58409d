"""Steps of SHA-256 on one message, four of whose words share a vector (FIPS 180-4, 6.2.2)."""

from collections.abc import Sequence
from operator import add

from lanesmith.ir.graph import Operation
from lanesmith.ir.lanes import Shape

QUARTET = Shape(32, 4)  # The first word is in lane 0.


def _rotated(word: int, *counts: int) -> int:
    """The xor of the word's rotations to the right."""
    mixed = 0
    for count in counts:
        mixed ^= word >> count | word << QUARTET.bits - count
    return mixed & QUARTET.lane_mask


def _rounds(variables: Sequence[int], inputs: Sequence[int]) -> list[int]:
    a, b, c, d, e, f, g, h = variables
    for word in inputs:
        t1 = h + _rotated(e, 6, 11, 25) + (e & f ^ ~e & g) + word
        t2 = _rotated(a, 2, 13, 22) + (a & b ^ a & c ^ b & c)
        e, f, g, h = d + t1 & QUARTET.lane_mask, e, f, g
        a, b, c, d = t1 + t2 & QUARTET.lane_mask, a, b, c
    return [a, b, c, d, e, f, g, h]


def _four_rounds(abcd: int, efgh: int, inputs: int) -> tuple[int, int]:
    after = _rounds(QUARTET.split(abcd) + QUARTET.split(efgh), QUARTET.split(inputs))
    return QUARTET.join(after[:4]), QUARTET.join(after[4:])


def _two_rounds(cdgh: int, abef: int, inputs: int) -> int:
    (h, g, d, c), (f, e, b, a) = QUARTET.split(cdgh), QUARTET.split(abef)
    a, b, _, _, e, f, _, _ = _rounds((a, b, c, d, e, f, g, h), QUARTET.split(inputs)[:2])
    return QUARTET.join((f, e, b, a))


def _begin_words(oldest: int, older: int) -> int:
    w = QUARTET.split(oldest) + QUARTET.split(older)
    return QUARTET.join(w[i] + (_rotated(w[i + 1], 7, 18) ^ w[i + 1] >> 3) for i in range(4))


def _add_sigma1(begun: int, newest: int) -> int:
    w = QUARTET.split(newest)
    for word in QUARTET.split(begun):
        w.append(word + (_rotated(w[-2], 17, 19) ^ w[-2] >> 10) & QUARTET.lane_mask)
    return QUARTET.join(w[-4:])


def _finish_words(begun: int, newer: int, newest: int) -> int:
    seven_back = QUARTET.join([*QUARTET.split(newer)[1:], newest])
    return _add_sigma1(QUARTET.each(add, begun, seven_back), newest)


# Of (abcd, efgh, K + W): each half of the working variables, four rounds later.
NEXT_ABCD = Operation("run SHA-256 rounds for a-d", meaning=lambda _, __, *v: _four_rounds(*v)[0])
NEXT_EFGH = Operation("run SHA-256 rounds for e-h", meaning=lambda _, __, *v: _four_rounds(*v)[1])
# Of (cdgh, abef, K + W in lanes 0 and 1): abef two rounds later, when cdgh is the old abef.
# These vectors have their first word in the last lane.
TWO_ROUNDS = Operation("run two SHA-256 rounds", meaning=lambda _, __, *v: _two_rounds(*v))

# The next four words of the schedule: the terms from the older eight, then those from the newer.
BEGIN_WORDS = Operation("begin SHA-256 words", meaning=lambda _, __, *v: _begin_words(*v))
FINISH_WORDS = Operation("finish SHA-256 words", meaning=lambda _, __, *v: _finish_words(*v))
# The same, of words that have all their terms but sigma1, and the newest four.
ADD_SIGMA1 = Operation("add SHA-256's sigma1", meaning=lambda _, __, *v: _add_sigma1(*v))
