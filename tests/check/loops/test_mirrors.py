"""A loop may keep a copy of memory in a register, and the proof holds it to that."""

from dataclasses import replace

import pytest

from check.listing import Listing
from lanesmith.check.driver.run import Check, Request

BEFORE, AGAIN = "    cbz     x2", "    subs    x2, x2, #1"


def failures(before, each_block):
    listing = Listing("sha256_blocks", "neoverse-n1", "sha2")
    text = listing.text
    assert text.count(BEFORE) == text.count(AGAIN) == 1
    assert "str     q1, [x0, #16]" in text
    text = text.replace(BEFORE, f"{before}\n{BEFORE}").replace(AGAIN, f"{each_block}\n{AGAIN}")
    request = Request("sha256_blocks", skipped=["assemblers"], extension="sha2")
    report = Check(replace(listing.source, text=text), request).run()
    return [verdict.check for verdict in report.verdicts if verdict.status == "failed"]


def test_a_true_copy_is_proved():
    assert failures("movi v31.16b, #0", "eor v1.16b, v1.16b, v31.16b") == []


@pytest.mark.parametrize(
    ("before", "each_block"),
    [
        ("", "mov v1.16b, v0.16b"),
        # Zeros run out after three blocks, beyond any whole call that the checker tries.
        (
            "movi v29.16b, #0\nmovi v30.16b, #0\nmovi v31.16b, #0",
            (
                "eor v1.16b, v1.16b, v31.16b\n"
                "mov v31.16b, v30.16b\nmov v30.16b, v29.16b\nmov v29.16b, v0.16b"
            ),
        ),
    ],
    ids=["at once", "late"],
)
def test_a_copy_that_parts_from_memory_is_found(before, each_block):
    assert failures(before, each_block) == ["equivalence"]
