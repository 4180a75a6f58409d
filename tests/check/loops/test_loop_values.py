"""What a loop may keep from one iteration to the next, and loops that only seem to keep it."""

from itertools import pairwise

import pytest

from check.by_hand import PROVED, UNDECIDED, WRONG, counted, faults_of, op, verdicts
from lanesmith.api import i32x4, kernel, loop, u32x4, view

APART = ("uint32_t *restrict out", "const uint32_t *a", "size_t n")
SHARED = ("uint32_t *out", "const uint32_t *a", "size_t n")


@kernel(*APART)
def ends(out, a, n):
    for i in loop(n):
        out[i] = a[i] + a[i + 5]


@kernel(*APART)
def window(out, a, n):
    for i in loop(n):
        out[i] = a[i] + a[i + 1] + a[i + 2]


def _squares(out, a, n):
    for i in loop(n):
        out[i] = a[i + 2] * a[i + 2] - a[i] * a[i]


squares, shared_squares = kernel(*APART)(_squares), kernel(*SHARED)(_squares)


@kernel(*APART)
def carries_word(out, a, n):
    last = a[0]
    for i in loop(n):
        new = a[i + 1]
        out[i], last = new * new - last * last, new


@kernel(*APART)
def carries_square(out, a, n):
    last = a[0] * a[0]
    for i in loop(n):
        new = a[i + 1] * a[i + 1]
        out[i], last = new - last, new


@kernel(*APART)
def products(out, a, n):
    total = u32x4(0)
    for i in loop(n):
        total += a[i] * a[i + 2]
    out[0] = total


@kernel(*APART)
def recurrence(out, a, n):
    for i in loop(n):
        out[i + 1] = out[i] * out[i] + a[i]


@kernel(*APART)
def from_first(out, a, n):
    first = a[1]
    for i in loop(n):
        out[i] = (a[i] ^ first) * (a[i + 1] ^ first)


@kernel(*APART)
def any_zero(out, a, n):
    found = u32x4(0)
    for i in loop(n):
        x = a[i] ^ 77
        found |= ~view(view(x | -x, i32x4) >> 31, u32x4)
    out[0] = found


@kernel(*SHARED)
def copies(out, a, n):
    for i in loop(n):
        out[i] = a[i]


@kernel("uint32_t *a", "size_t n")
def prefix_sums(a, n):
    for i in loop(n):
        a[i + 1] += a[i]


@kernel("uint32_t *a", "size_t n")
def neighbours(a, n):
    for i in loop(n):
        a[i] += a[i + 1]


def moves(*registers):
    """Each takes the value of the next."""
    return "; ".join(op("mov", *pair) for pair in pairwise(registers))


def load(*registers, squared=False):
    return "; ".join(f"ldr q{n}, [x1], #16; {op('mul', n, n, n) * squared}" for n in registers)


def store(register):
    return f"str q{register}, [x0], #16"


def deep(*order):
    return counted(load(1, 2, 3, 4, 5), load(0), op("add", 7, 0, 1), store(7), moves(*order))


def kept_squares(*order):
    first, each = load(1, 2, squared=True), load(0, squared=True)
    return counted(first, each, op("sub", 7, 0, 1), store(7), moves(*order))


def renamed(*oldest):
    """Unrolled, so that the window needs no moves."""
    copies = (f"{load(n)}; {op('add', 7, 1, 2)}; {op('add', 7, 7, 3)}; {store(7)}" for n in oldest)
    return counted(load(1, 2), "; subs x2, x2, #1; b.eq 2f; ".join(copies))


def running_sum(dropped):
    before = f"{load(1, 2)}; {op('add', 7, 1, 2)}"
    body = load(0), op("add", 7, 7, 0), store(7), op("sub", 7, 7, dropped), moves(1, 2, 0)
    return counted(before, *body)


def on_stack(renewal="stp q2, q0, [sp]", wipe="movi v0.4s, #0; stp q0, q0, [sp]"):
    body = load(0), "ldp q1, q2, [sp]", op("add", 7, 1, 2), op("add", 7, 7, 0), store(7), renewal
    before = f"{load(1, 2)}; stp q1, q2, [sp, #-32]!"
    return counted(before, *body, after=f"{wipe}; add sp, sp, #32")


def in_general_registers(low, high):
    body = "fmov d1, x4; mov v1.d[1], x5; ldr q0, [x0, #16]", op("add", 1, 1, 0), store(1)
    return counted("ldp x4, x5, [x0]", *body, f"ldp {low}, {high}, [x0]", count="x1")


def summed(*order):
    loop = counted(load(1, 2), load(0), op("mla", 7, 0, 1), moves(*order))
    return f"movi v7.4s, #0; {loop}; str q7, [x0]"


def after_word(*body):
    return f"ldr q1, [x1]; {counted('', 'ldr q0, [x1, #16]!', *body)}"


def delayed(before, *body):
    """v20 is zero for the first eight iterations, and then what the first left in v0."""
    zeros = "; ".join(f"movi v{n}.4s, #0" for n in range(20, 28))
    return counted(f"{before}; {zeros}", *body, moves(*range(20, 28), 0))


COPY = f"{load(0)}; {store(0)}"
SQUARE_BOTH = op("mul", 2, 0, 0), op("mul", 3, 1, 1), op("sub", 7, 2, 3), store(7)
ANY_ZERO = (
    f"{load(0)}; movi v1.4s, #77; {op('eor', 0, 0, 1)}; {op('neg', 1, 0)}; {op('orr', 0, 0, 1)}; "
    f"sshr v0.4s, v0.4s, #31; {op('not', 0, 0)}"
)
CASES = {
    "a window of five": (ends, deep(1, 2, 3, 4, 5, 0), PROVED),
    "a window that skips one": (ends, deep(1, 2, 3, 4, 0), WRONG),
    "a window that is never renewed": (ends, deep(1, 2, 3, 4, 5), WRONG),
    "squares": (squares, kept_squares(1, 2, 0), PROVED),
    "stale squares": (squares, kept_squares(1, 2), WRONG),
    "squares of arrays that may be one": (shared_squares, kept_squares(1, 2, 0), PROVED),
    "a window by renaming": (window, renamed(3, 1, 2), PROVED),
    "renaming with a copy too few": (window, renamed(3, 1), WRONG),
    "renaming that slips in the second round": (window, renamed(3, 1, 2, 3), WRONG),
    "a running sum": (window, running_sum(1), PROVED),
    "a running sum that drops the wrong one": (window, running_sum(2), WRONG),
    "a window on the stack": (window, on_stack(), PROVED),
    "a stale slot": (window, on_stack("str q0, [sp]"), WRONG),
    "a window left on the stack": (window, on_stack(wipe=""), {"stack-wiped": "wrong"}),
    "general registers": (neighbours, in_general_registers("x4", "x5"), PROVED),
    "general registers swapped": (neighbours, in_general_registers("x5", "x4"), WRONG),
    "a window beside a variable": (products, summed(1, 2, 0), PROVED),
    "a stale window beside a variable": (products, summed(1, 2), WRONG),
    "the square of a variable": (
        carries_word,
        f"{load(1, squared=True)}; "
        + counted("", load(0, squared=True), op("sub", 7, 0, 1), store(7), moves(1, 0)),
        PROVED,
    ),
    "the root of a variable": (carries_square, after_word(*SQUARE_BOTH, moves(1, 0)), PROVED),
    "the square for the root": (carries_square, after_word(*SQUARE_BOTH, moves(1, 2)), WRONG),
    "a variable loaded again": (
        carries_square,
        after_word("ldr q1, [x1, #-16]", *SQUARE_BOTH),
        PROVED,
    ),
    "the square of what was stored": (
        recurrence,
        counted(
            f"ldr q1, [x0], #16; {op('mul', 1, 1, 1)}",
            f"{load(0)}; {op('add', 1, 1, 0)}; {store(1)}; {op('mul', 1, 1, 1)}",
        ),
        PROVED,
    ),
    "a value from before the loop": (
        from_first,
        "ldr q3, [x1, #16]; "
        + counted(
            f"{load(1)}; {op('eor', 1, 1, 3)}",
            *(load(0), op("eor", 0, 0, 3), op("mul", 7, 0, 1), store(7), moves(1, 0)),
        ),
        PROVED,
    ),
    "prefix sums in place": (
        prefix_sums,
        counted("ldr q1, [x0], #16", "ldr q0, [x0]", op("add", 1, 1, 0), store(1), count="x1"),
        PROVED,
    ),
    "a word that the last iteration overwrote": (
        prefix_sums,
        counted(
            "ldr q1, [x0], #16",
            *("ldr q0, [x0]", op("add", 1, 1, 0), store(1), moves(1, 0)),
            count="x1",
        ),
        WRONG,
    ),
    "a mask that samples take for zero": (
        any_zero,
        f"movi v7.4s, #0; {counted('', ANY_ZERO, op('orr', 7, 7, 0))}; str q7, [x0]",
        PROVED,
    ),
    "a mask of the last iteration alone": (
        any_zero,
        f"movi v7.4s, #0; {counted('', ANY_ZERO, moves(7, 0))}; str q7, [x0]",
        WRONG,
    ),
    "zeros that are kept": (
        copies,
        delayed("", load(1), op("eor", 1, 1, 20), store(1), "movi v0.4s, #0"),
        PROVED,
    ),
    "zeros that run out": (copies, delayed("", load(0), op("eor", 0, 0, 20), store(0)), WRONG),
    "a branch on data in the ninth iteration": (
        copies,
        delayed("", COPY, "fmov x9, d20; cbz x9, 3f; 3:"),
        {"constant-time": "wrong"},
    ),
    "data below sp in the ninth iteration": (
        copies,
        delayed("", COPY, "str q20, [sp, #-16]!; add sp, sp, #16"),
        {"stack-wiped": "wrong"},
    ),
    "data below sp in every second iteration": (
        copies,
        counted(
            "",
            f"{COPY}; subs x2, x2, #1; b.eq 2f; {COPY}; str q0, [sp, #-16]!; add sp, sp, #16",
        ),
        {"stack-wiped": "wrong"},
    ),
    "a saved register lost in the ninth iteration": (
        copies,
        delayed("", COPY, op("eor", 8, 8, 20)),
        {"callee-saved": "wrong"},
    ),
    "a carry out of 32 bits": (
        copies,
        counted(
            "mov x4, #0",
            f"{load(0)}; add x4, x4, #1; lsr x5, x4, #32; dup v1.4s, w5; {op('eor', 0, 0, 1)}",
            store(0),
        ),
        UNDECIDED,
    ),
    "a load that a store has passed": (
        copies,
        counted("", "ldr q1, [x0]; str xzr, [x0]", COPY),
        WRONG,
    ),
    "a harmless load after a store": (copies, counted("", COPY, "ldr q1, [x1, #-16]"), UNDECIDED),
}


@pytest.mark.parametrize("name", CASES)
def test_verdict(name):
    definition, text, expected = CASES[name]
    assert verdicts(definition, text) == expected


def test_a_late_fault_comes_with_a_call_that_reaches_it():
    (fault,) = faults_of(*CASES["zeros that run out"][:2]).values()
    assert (fault.witness.arguments["n"], fault.witness.output) == (9, "out+128")


def test_a_fault_of_overlap_names_the_overlap():
    (fault,) = faults_of(*CASES["a load that a store has passed"][:2]).values()
    assert "goes wrong if a is out (in a call with n = 1)" in fault.message
