"""Loops that are right for every call that a test could make, and wrong for others."""

import pytest

from check.by_hand import faults_of
from lanesmith.api import kernel, loop
from lanesmith.check.loops import induction


@kernel("uint32_t *a", "size_t n", name="example")
def doubles(a, n):
    for i in loop(n):
        a[i] += a[i]


@kernel("uint32_t *a", "size_t n", name="example")
def doubles_one(a, n):
    for _ in loop(n):
        a[0] += a[0]


DOUBLE = "ldr q0, [x0]; add v0.4s, v0.4s, v0.4s"


@pytest.mark.parametrize(
    ("definition", "ending", "is_right"),
    [
        (doubles, "subs x1, x1, #1; b.gt 1b", True),  # No array has 2^63 vectors.
        (doubles, "subs w1, w1, #1; b.ne 1b", False),
        (doubles_one, "subs x1, x1, #1; b.ne 1b", True),
        (doubles_one, "subs x1, x1, #1; b.gt 1b", False),
    ],
)
def test_huge_counts(definition, ending, is_right):
    store = "str q0, [x0]" + ", #16" * (definition is doubles)
    found = faults_of(definition, "cbz x1, 2f; 1:", DOUBLE, store, ending, "2:")
    assert [*found] == ["equivalence"] * (not is_right)


@pytest.mark.parametrize(("written", "failed"), [("str q2, [sp]", []), ("", ["equivalence"])])
def test_a_slot_that_a_signal_may_change_between_rounds(written, failed):
    """Each later round expects the slot to hold v2, and may then leave it below sp."""
    found = faults_of(
        doubles,
        f"cbz x1, 3f; sub sp, sp, #16; ldr q2, [sp]; {DOUBLE}; b 2f",
        f"1: ldr q3, [sp]; eor v3.16b, v3.16b, v2.16b; {DOUBLE}; eor v0.16b, v0.16b, v3.16b",
        "2:" if written else "add sp, sp, #16; sub sp, sp, #16; 2:",
        f"{written}; str q0, [x0], #16; subs x1, x1, #1; b.ne 1b; add sp, sp, #16; 3:",
    )
    assert [*found] == failed


def pipelined(epilogue):
    return faults_of(
        doubles,
        f"cbz x1, 3f; {DOUBLE}; subs x1, x1, #1; b.eq 2f",
        f"1: str q0, [x0], #16; {DOUBLE}; subs x1, x1, #1; b.ne 1b",
        f"2: {epilogue}; str q0, [x0]; 3:",
    )


def test_an_epilogue_may_not_read_past_the_end():
    assert pipelined("ldr q1, [x0]") == {}
    assert [*pipelined("ldr q1, [x0, #16]")] == ["memory"]


def test_a_long_epilogue_takes_linear_time(monkeypatch):
    scanned, stored_bytes = [], induction._stored_bytes

    def counting(accesses):
        scanned.append(len(accesses))
        return stored_bytes(accesses)

    monkeypatch.setattr(induction, "_stored_bytes", counting)
    assert pipelined("mov x9, #200; 4: ldr q1, [x0]; subs x9, x9, #1; b.ne 4b") == {}
    assert sum(scanned) < 1000


@pytest.mark.parametrize(("words", "has_witness"), [(4, True), (100_000, False)])
def test_a_huge_array_is_not_written_out_as_a_witness(words, has_witness):
    @kernel(f"uint32_t a[{words}]", name="example")
    def first(a):
        a[0] += a[0]

    assert bool(faults_of(first)["equivalence"].witness) == has_witness
