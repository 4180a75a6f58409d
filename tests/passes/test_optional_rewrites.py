"""The rewrites that save an instruction and cost latency, and the choice among them."""

from dataclasses import replace
from itertools import combinations

from lanesmith.algorithms import sha2
from lanesmith.ir.builder import rotr
from lanesmith.passes.rewrites import OptionalRewrite
from lanesmith.pipeline.selection import SELECTIONS
from support import dataflow
from support.dataflow import A72, ALL_REWRITES, SETTINGS, kernel_of, mix, result_of, until

REWRITING = replace(SETTINGS, rewrites=ALL_REWRITES)


def test_a_rotation_of_three_terms_goes_into_the_sum():
    kernel = kernel_of(lambda x, y, z: y + z + (rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22)))
    rewritten = until("allocate", kernel, settings=REWRITING)
    assert mix(rewritten) == {"add": 1, "shl": 2, "usra": 3, "eor": 2, "mla": 1, "ldr": 1}
    assert result_of(rewritten) == result_of(kernel)


def test_one_load_brings_four_constants():
    def sums(a, b, c, d, e):
        pairs = list(combinations((a, b, c, d, e), 2))[:8]
        return [x + y + (1000 + i) for i, (x, y) in enumerate(pairs)]

    kernel = kernel_of(sums)
    settings = replace(SETTINGS, rewrites=(OptionalRewrite("constants"),))
    rewritten = until("allocate", kernel, settings=settings)
    assert (mix(rewritten)["mla"], mix(rewritten)["ldr"]) == (8, 3)  # Two packs and the ones.
    assert result_of(rewritten) == result_of(kernel)


def test_the_search_over_selection_follows_the_core():
    def rounds(x, y):
        for _ in range(24):
            x, y = (x ^ y) + sha2.big_sigma("Sigma", x, (2, 13, 22)), x
        return x

    def chosen(**changes):
        core = replace(A72, slots_per_vector=8, **changes)
        return SELECTIONS["shortest"](kernel_of(rounds), replace(dataflow.SETTINGS, core=core))

    slow = replace(A72.timing("vector_multiply_lane"), latency=100)
    assert chosen() == (OptionalRewrite("Sigma", 0),)
    assert chosen(timings={**A72.timings, "vector_multiply_lane": slow}) == ()
