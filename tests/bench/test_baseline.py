"""No kernel, and no operation of a 128f instance, gets slower unnoticed."""

import json

from support.paths import ROOT, TESTS
from tools.baseline import complaints, current_counts


def test_no_count_is_worse_than_the_committed_one():
    baseline = json.loads((TESTS / "bench/baseline.json").read_text())
    found = "\n".join(complaints(baseline["counts"], current_counts(ROOT)))
    assert not found, (
        f"{found}\nThe committed figures are for {baseline['compiler']}. "
        "If the change is meant, run: make bench-baseline"
    )


def test_what_draws_a_complaint():
    committed = {"a": {"instructions": 1000, "slot_floor": 1000}, "gone": {}}
    current = {"a": {"instructions": 1010, "slot_floor": 1011}, "new": {}}
    assert list(complaints(committed, current)) == [
        "gone no longer exists",
        "a: slot_floor rose from 1,000 to 1,011",
        "new has no committed figures",
    ]
