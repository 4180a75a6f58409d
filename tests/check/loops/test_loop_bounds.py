"""How a loop may end, and what it may touch when its count is small."""

from random import Random

import pytest

from check.by_hand import OUT_OF_BOUNDS, PROVED, UNDECIDED, WRONG, faults_of, op, verdicts
from lanesmith.api import kernel, loop
from lanesmith.check.terms import integers
from lanesmith.check.terms.term import Pool, Taint, join, substitute


@kernel("uint32_t *a", "size_t n")
def doubles(a, n):
    for i in loop(n):
        a[i] += a[i]


@kernel("uint32_t *a", "size_t n")
def third_of_three(a, n):
    for i in loop(n):
        a[3 * i + 2] += a[3 * i + 2]


@kernel("uint32_t *a", "size_t n")
def first_of_three(a, n):
    for i in loop(n):
        a[3 * i] += a[3 * i]


@kernel("uint32_t a[32]")
def eight(a):
    for i in loop(8):
        a[i] += a[i]


@kernel("uint32_t a[4800]")
def many(a):
    for i in loop(1200):
        a[i] += a[i]


@kernel("uint32_t *a", "size_t n", "size_t m")
def twice(a, n, m):
    for count in (n, m):
        for i in loop(count):
            a[i] += a[i]


@kernel("uint32_t *restrict a", "const uint32_t key[4]", "size_t n", "uint32_t spare[4]")
def mask(a, key, n, _):
    for i in loop(n):
        a[i] ^= key[0]


@kernel("uint32_t *a", "const uint32_t *key", "size_t n // with 0, no memory is touched")
def promised(a, key, n):
    value = key[0]
    for i in loop(n):
        a[i] ^= value


@kernel("uint32_t *restrict a", "const uint32_t *key", "size_t n")
def unsized_key(a, key, n):
    for i in loop(n):
        a[i] ^= key[0]


@kernel("uint32_t *a", "size_t n", "uint32_t spare[4]")
def beside_spare(a, n, _):
    for i in loop(n):
        a[i] += a[i]


def double(address, after=""):
    return f"ldr q0, [{address}]; {op('add', 0, 0, 0)}; str q0, [{address}]{after}"


STEP, END = double("x0", ", #16"), "add x2, x0, x1, lsl #4"
TRIPLE_END = "add x2, x1, x1, lsl #1; add x2, x0, x2, lsl #4"


def bottom(before, test, body=STEP):
    return f"cbz x1, 2f; {before}; 1: {body}; {test} 1b; 2:"


def top(before, test, body=STEP):
    return f"{before}; 1: {test} 2f; {body}; b 1b; 2:"


ENDINGS = {
    "below the end": (doubles, bottom(END, "cmp x0, x2; b.lo"), PROVED),
    "up to the end": (doubles, bottom(END, "cmp x0, x2; b.ls"), OUT_OF_BOUNDS),
    "the end is above": (doubles, bottom(END, "cmp x2, x0; b.hi"), PROVED),
    "the end is above or the same": (doubles, bottom(END, "cmp x2, x0; b.hs"), OUT_OF_BOUNDS),
    "up to the last": (doubles, bottom(f"{END}; sub x2, x2, #16", "cmp x0, x2; b.ls"), PROVED),
    "below the last": (doubles, bottom(f"{END}; sub x2, x2, #16", "cmp x0, x2; b.lo"), WRONG),
    "signed pointers": (doubles, bottom(END, "cmp x0, x2; b.lt"), UNDECIDED),
    "halves of pointers": (doubles, bottom(END, "cmp w0, w2; b.ne"), UNDECIDED),
    "a signed difference": (doubles, bottom(END, "sub x3, x2, x0; cmp x3, #0; b.gt"), PROVED),
    "a bound past the end": (
        doubles,
        bottom(f"{END}; add x2, x2, #1", "add x3, x0, #1; cmp x3, x2; b.lo"),
        UNDECIDED,
    ),
    "a test at the top": (doubles, top(END, "cmp x0, x2; b.hs"), PROVED),
    "a late test at the top": (doubles, top(END, "cmp x0, x2; b.hi"), OUT_OF_BOUNDS),
    "the last of no vectors": (
        doubles,
        top(f"{END}; sub x2, x2, #16", "cmp x0, x2; b.hi"),
        UNDECIDED,
    ),
    "a jump to the test": (doubles, f"{END}; b 2f; 1: {STEP}; 2: cmp x0, x2; b.lo 1b", PROVED),
    "an early exit on the ends": (
        doubles,
        f"{END}; cmp x0, x2; b.hs 2f; 1: {STEP}; cmp x0, x2; b.lo 1b; 2:",
        PROVED,
    ),
    "two branches on one test": (doubles, bottom(END, "cmp x0, x2; b.eq 2f; b.lo"), PROVED),
    "two tests in one": (doubles, bottom(END, "cmp x0, x2; ccmp x0, #0, #4, lo; b.ne"), PROVED),
    "a negated count": (doubles, bottom("negs x3, x1", "adds x3, x3, #1; b.lo"), PROVED),
    "a null test": (doubles, bottom("cbz x0, 2f", "subs x1, x1, #1; b.hi"), PROVED),
    "a signed counter": (doubles, bottom("mov x3, #0", "add x3, x3, #1; cmp x3, x1; b.lt"), PROVED),
    "a borrow": (doubles, top("", "subs x1, x1, #1; b.lo"), PROVED),
    "a sign": (doubles, bottom("sub x1, x1, #1", "subs x1, x1, #1; b.pl"), PROVED),
    "a sign too late": (doubles, bottom("", "subs x1, x1, #1; b.pl"), OUT_OF_BOUNDS),
    "bits that may overflow": (
        doubles,
        bottom("lsl x1, x1, #12", "subs x1, x1, #4096; b.gt"),
        UNDECIDED,
    ),
    "a counter of 8 bits": (doubles, bottom("", "sub x1, x1, #1; tst x1, #255; b.ne"), WRONG),
    "an offset": (
        doubles,
        bottom("mov x3, #0", "add x3, x3, #16; cmp x3, x1, lsl #4; b.lo", double("x0, x3")),
        PROVED,
    ),
    "an index": (
        doubles,
        top("mov x3, #0", "cmp x3, x1; b.ge", f"{double('x0, x3, lsl #4')}; add x3, x3, #1"),
        PROVED,
    ),
    "an index of 32 bits": (
        doubles,
        bottom("mov x3, #0", "add x3, x3, #1; cmp x3, x1; b.lo", double("x0, w3, uxtw #4")),
        {"memory": "undecided"},
    ),
    "an offset that rises to 0": (
        doubles,
        bottom(f"{END}; sub x3, x0, x2", "adds x3, x3, #16; b.mi", double("x2, x3")),
        PROVED,
    ),
    "a stride of 48": (
        third_of_three,
        bottom(TRIPLE_END, "add x0, x0, #48; cmp x0, x2; b.lo", double("x0, #32")),
        PROVED,
    ),
    "an end beyond the array": (
        first_of_three,
        bottom(TRIPLE_END, "cmp x0, x2; b.lo", double("x0", ", #48")),
        UNDECIDED,
    ),
    "a fixed count": (eight, f"add x2, x0, #128; 1: {STEP}; cmp x0, x2; b.lo 1b", PROVED),
    "a large fixed count": (
        many,
        f"mov x1, #1200; {END}; 1: {STEP}; cmp x0, x2; b.lo 1b",
        PROVED,
    ),
    "a fixed count, compared past the end": (
        eight,
        f"add x2, x0, #129; 1: {STEP}; add x3, x0, #1; cmp x3, x2; b.lo 1b",
        UNDECIDED,
    ),
    "a fixed count, compared before the start": (
        eight,
        f"sub x2, x0, #16; cmp x2, x0; b.hs 2f; mov x1, #8; {bottom(END, 'cmp x0, x2; b.lo')}",
        UNDECIDED,
    ),
    "a fixed count and one": (
        eight,
        f"add x2, x0, #128; 1: {STEP}; cmp x0, x2; b.ls 1b",
        OUT_OF_BOUNDS,
    ),
    "a peeled iteration": (
        doubles,
        bottom(f"{END}; {STEP}; cmp x0, x2; b.hs 2f; mov x3, x2", "cmp x0, x3; b.lo"),
        PROVED,
    ),
    "unrolled": (doubles, bottom(END, f"cmp x0, x2; b.hs 2f; {STEP}; cmp x0, x2; b.lo"), PROVED),
    "unrolled with one test": (doubles, bottom(END, f"{STEP}; cmp x0, x2; b.lo"), OUT_OF_BOUNDS),
    "an exit at 100": (
        doubles,
        bottom("mov x3, #0", "add x3, x3, #1; cmp x3, #100; b.eq 2f; cmp x3, x1; b.lo"),
        WRONG,
    ),
}
SECOND = f"mov x1, x2; {bottom(END, 'cmp x0, x2; b.lo')}"
FIRST = bottom("mov x3, x1", "subs x3, x3, #1; b.ne")
REWIND = "sub x0, x0, x1, lsl #4"
ENDINGS |= {
    "a pointer wound back": (twice, f"{FIRST}; {REWIND}; {SECOND}", PROVED),
    "wound back by the other count": (
        twice,
        f"{FIRST}; cbz x1, 3f; sub x0, x0, x2, lsl #4; 3: {SECOND}",
        OUT_OF_BOUNDS,
    ),
    "no second loop for one pair of counts": (
        twice,
        f"{FIRST}; {REWIND}; cmp x1, #7; b.ne 3f; cmp x2, #11; b.eq 4f; 3: {SECOND}; 4:",
        UNDECIDED,
    ),
    "no second loop if it is the longer": (
        twice,
        f"{FIRST}; {REWIND}; cbz x1, 3f; cmp x1, x2; b.lo 4f; 3: {SECOND}; 4:",
        WRONG,
    ),
}

MASK = (
    f"cbz x2, 2f; ldr q1, [x1]; 1: ldr q0, [x0]; {op('eor', 0, 0, 1)}; str q0, [x0], #16; "
    "subs x2, x2, #1; b.ne 1b; 2:"
)
COUNTED = bottom("", "subs x1, x1, #1; b.ne")
EARLY_ACCESSES = {
    "a stated size": (mask, f"ldr q1, [x1]; {MASK}", PROVED),
    "past a stated size": (mask, f"ldr q1, [x1, #1]; {MASK}", OUT_OF_BOUNDS),
    "an array that may be empty": (mask, f"ldr q1, [x0]; {MASK}", OUT_OF_BOUNDS),
    "a key of no stated size": (unsized_key, f"ldr q1, [x1]; {MASK}", OUT_OF_BOUNDS),
    "a promise to touch nothing": (promised, f"ldr q1, [x1]; {MASK}", OUT_OF_BOUNDS),
    "an unused array": (mask, f"ldr q2, [x3]; {MASK}; str q2, [x3]", PROVED),
    "an unused array changed": (mask, f"cbnz x2, 3f; str xzr, [x3]; 3: {MASK}", WRONG),
    "a const array put back": (mask, f"ldr q1, [x1]; str q1, [x1]; {MASK}", OUT_OF_BOUNDS),
    "an unused array put back over the result": (
        beside_spare,
        f"ldr q2, [x2]; {COUNTED}; str q2, [x2]",
        WRONG,
    ),
}
CASES = ENDINGS | EARLY_ACCESSES


@pytest.mark.parametrize("name", CASES)
def test_verdict(name):
    definition, text, expected = CASES[name]
    assert verdicts(definition, text) == expected


def test_a_fault_names_the_call_that_shows_it():
    (fault,) = faults_of(*CASES["up to the end"][:2]).values()
    assert fault.message.endswith("(in a call with n = 1)")
    (fault,) = faults_of(*CASES["a counter of 8 bits"][:2]).values()
    assert fault.witness.arguments["n"] > 256


def _word(random, leaves, depth):
    if not depth:
        return random.choice(leaves)
    x, y, n = _word(random, leaves, depth - 1), random.choice(leaves), random.randrange(1, 4)
    choices = [x + y, x - y, x + n, x * (n + 2), (x << n) + 1, x >> n, x.shifted_signed(n), x & y]
    return random.choice([*choices, join([x.bits(n - 1, 2), y.bits(1, 2)]), x.below(y).extended(4)])


def _condition(random, leaves):
    x, y = (_word(random, leaves, random.randrange(3)) for _ in range(2))
    return random.choice([x.below(y), ~x.below(y), x.equals(y), (x ^ y).bits(3, 1), x.bits(1, 1)])


def test_integer_arithmetic_agrees_with_every_value_of_short_words():
    pool, random, answers = Pool(), Random(0), set()
    x, y = (pool.variable(name, 4, Taint.PUBLIC) for name in "xy")
    for _ in range(60):
        claims = [_condition(random, [x, y]) for _ in range(3)]
        inputs = ({x: x.like(n), y: y.like(n >> 4)} for n in range(256))
        rows = ([claim.value for claim in substitute(claims, each)] for each in inputs)
        if values := {bool(first) for first, *facts in rows if all(facts)}:
            answer = integers.decide(claims[0], claims[1:])
            assert answer == (values.pop() if len(values) == 1 else None)
            answers.add(answer)
    assert answers == {True, False, None}
