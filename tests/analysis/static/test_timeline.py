from dataclasses import replace

import pytest

from lanesmith.analysis.analyze import choose, mca_for
from lanesmith.analysis.figures import measure
from lanesmith.analysis.static.pricing import price_all
from lanesmith.analysis.static.timeline import simulate
from lanesmith.cores import load_core
from lanesmith.toolchain.assembler import read_source
from support.paths import KERNELS


@pytest.fixture
def timeline(a72, decoded):
    return lambda text, core=a72: simulate(price_all(decoded(text), core), core)


def starts(timeline):
    return [passage.reservations[0].start for passage in timeline.passages]


def test_shifts_queue_for_f1_while_an_addition_passes_them(timeline):
    shifts = "".join(f"shl v{n}.4s, v31.4s, #1;" for n in range(6))
    found = timeline(shifts + "add v9.4s, v31.4s, v31.4s")
    assert [each.reservations for each in found.passages] == [
        *((("F1", cycle, 1),) for cycle in range(6)),
        (("F0", 4, 1),),
    ]
    assert found.cycles == 5 + 3


def test_three_vector_instructions_dispatch_in_two_cycles(timeline):
    found = timeline("".join(f"add v{n}.4s, v31.4s, v31.4s;" for n in range(6)))
    assert [passage.dispatched for passage in found.passages] == [0, 1, 1, 2, 3, 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ldr q0, [x0]; add v1.4s, v0.4s, v0.4s", [0, 5]),
        ("usra v0.4s, v1.4s, #1; usra v0.4s, v2.4s, #1; eor v3.16b, v0.16b, v0.16b", [0, 1, 5]),
        ("shl v0.4s, v1.4s, #1; usra v0.4s, v2.4s, #1", [0, 3]),
        ("sri v0.4s, v1.4s, #1; sri v2.4s, v1.4s, #1", [0, 2]),
        ("ldr x1, [x0], #8; add x2, x0, #1; add x3, x1, #1", [0, 1, 4]),
        ("mul x0, x1, x1; cmp x0, #1; b.ne .", [0, 3, 4]),
    ],
    ids=["load", "accumulator", "no forwarding", "occupancy", "write-back", "flags"],
)
def test_an_instruction_waits_for(timeline, text, expected):
    assert starts(timeline(text)) == expected


def test_a_full_reorder_buffer_stops_dispatch(timeline, a72):
    text = "udiv w0, w1, w2;" + "add x3, x4, x5;" * 4
    assert timeline(text).passages[4].dispatched == 1
    assert (
        timeline(text, replace(a72, reorder_buffer=4)).passages[4].dispatched == 4
    )  # Its latency.


def test_hints_and_unpriced_instructions_take_slots_and_no_pipe(timeline):
    found = timeline("nop; dmb ish; nop; nop")
    assert [passage.reservations for passage in found.passages] == [()] * 4
    assert found.cycles == 2


def call_of(name):
    source = read_source(KERNELS / f"cortex-a72/{name}.S")
    ((_, function),) = choose(source, load_core("cortex-a72"), ()).functions
    return function.call().instructions


@pytest.mark.parametrize("name", ["sha256x4_words", "sphincs_f16"])
def test_without_the_slot_rule_it_agrees_with_pinned_llvm_mca(a72, name):
    instructions = call_of(name)
    plain = replace(a72, slots_per_vector=1)
    cycles = simulate(price_all(instructions, plain), plain).cycles
    mca = mca_for(a72)
    tolerance = 0.06 if mca.overrides_latency else 0.2
    assert cycles == pytest.approx(measure(instructions, a72, mca).pinned, rel=tolerance)
