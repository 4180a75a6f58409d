import pytest

from lanesmith.analysis.static.pricing import price_all
from lanesmith.analysis.static.purposes import purposes


@pytest.fixture
def purposes_of(a72, decoded):
    return lambda lines: purposes(price_all(decoded("\n".join(lines)), a72), lines)


def test_the_last_column_of_a_comment_names_the_purpose(purposes_of):
    found = purposes_of(
        [
            "nop // F1     round 17  Sigma1",
            "nop // F0/F1  w[33]",
            "nop /* round 3 */",
            "nop",
        ]
    )
    assert found == (["Sigma1", "w[i]", "round i", "no comment"], True)


def test_without_comments_the_kind_does(purposes_of):
    lines = ["eor v0.16b, v0.16b, v1.16b", "ldr x0, [x1] // a", "str x0, [sp]", "nop", "dmb ish"]
    kinds = ["vector ALU", "scalar load", "stack store", "hint", "not priced"]
    assert purposes_of(lines) == (kinds, False)


@pytest.mark.parametrize("comments", [[f"note{n}" for n in range(40)], ["same"] * 4])
def test_comments_that_group_nothing_are_not_used(purposes_of, comments):
    assert set(purposes_of([f"nop // {comment}" for comment in comments]).names) == {"hint"}
