import pytest

from lanesmith.analysis.static.pressure import register_pressure
from lanesmith.isa.registry import decoder_for


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "ldr q0, [x0]; ldr q1, [x1]; add v2.4s, v0.4s, v1.4s; str q2, [x0]",
            [(1, 2), (2, 2), (2, 1), (1, 1)],
        ),
        ("movi v0.4s, #1; movi v1.4s, #1; usra v0.4s, v1.4s, #1", [(1, 0), (2, 0), (2, 0)]),
        ("mov w1, #1; cmp x1, #2; str xzr, [sp]", [(0, 1), (0, 1), (0, 0)]),
        ("ld1 {v0.4s-v3.4s}, [x0], x1; nop", [(4, 2), (0, 0)]),
    ],
    ids=["reads", "accumulator", "flags, sp and zr", "unread results"],
)
def test_straight_code(a72, decoded, text, expected):
    assert register_pressure(decoded(text), decoder_for(a72)) == expected


def test_what_the_next_iteration_reads_stays_live(a72, decoded):
    body = decoded("eor v0.16b, v0.16b, v1.16b; subs x0, x0, #1; b.ne .-8")
    assert register_pressure(body, decoder_for(a72), is_loop=True) == [(2, 1)] * 3
    assert register_pressure(body, decoder_for(a72)) == [(2, 1), (0, 1), (0, 0)]
