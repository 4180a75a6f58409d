"""The instructions chosen for logic and for rotates."""

from dataclasses import replace

import pytest

from lanesmith.cores import Timing
from lanesmith.ir.builder import rotr
from lanesmith.passes.isel.select import cheapest_rotate
from support.dataflow import A72, SETTINGS, VECTOR_RULES, kernel_of, mix, until


@pytest.mark.parametrize(
    ("function", "selected"),
    [
        (lambda x, y, z: (x & y) ^ (~x & z), {"bsl": 1}),
        (lambda x, y, z: z ^ (x & (y ^ z)), {"bsl": 1}),
        (lambda x, y, z: (x & y) ^ (x & z) ^ (y & z), {"eor": 1, "bsl": 1}),
        (lambda x, y, z: (x & y) | (z & (x | y)), {"eor": 1, "bsl": 1}),
        (lambda x, y, z: x ^ (~y & z), {"bic": 1, "eor": 1}),
        (lambda x, y: ~(~x & ~y), {"orr": 1}),
    ],
)
def test_logic_is_selected_by_what_it_computes(function, selected):
    assert mix(until("select", kernel_of(function))) == selected


@pytest.mark.parametrize(
    ("form", "selected"),
    [("eor", ["eor", "shl", "ushr"]), ("sri", ["shl", "sri"]), ("usra", ["shl", "usra"])],
)
def test_rotate_forms(form, selected):
    kernel = kernel_of(lambda x: rotr(x, 7))
    assert (
        sorted(mix(until("allocate", kernel, settings=replace(SETTINGS, rotate=form)))) == selected
    )


def test_the_default_rotate_follows_the_core():
    quick_insert = {**A72.timings, "vector_shift_insert": Timing(("F0", "F1"), 2, 1, 2)}
    assert cheapest_rotate(VECTOR_RULES, A72) == "usra"
    assert cheapest_rotate(VECTOR_RULES, replace(A72, timings=quick_insert)) == "sri"
