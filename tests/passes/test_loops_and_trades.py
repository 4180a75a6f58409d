"""Hoisting, and the spellings that trade latency for length."""

from dataclasses import replace
from itertools import combinations

import pytest

from lanesmith.algorithms import sha2, sphincs_kernels
from lanesmith.ir.builder import rotr
from lanesmith.passes.context import Trade
from lanesmith.pipeline.selection import SELECTIONS
from support import dataflow
from support.dataflow import A72, ALL_TRADES, CONTEXT, builder, kernel_of, mix, result_of, until

TRADING = replace(CONTEXT, trades=ALL_TRADES)


def looped(*, restrict, advance=0):
    k, out, source = builder(restrict=restrict)
    with k.repeat(k.parameter("n", "size_t n", ""), {source: advance} if advance else {}):
        k.store(out, 0, k.load(source, 0) + k.load(out, 0) + rotr(k.load(source, 1), 3) + 9)
    return k.finish("looped", "")


def computed(block):
    return sorted(node.op.name for node in block.nodes if node.op.meaning)


@pytest.mark.parametrize("iterations", [0, 1, 3])
def test_invariant_terms_are_summed_before_the_loop(iterations):
    kernel = looped(restrict=True)
    hoisted = until("allocate", kernel)
    assert list(map(computed, hoisted.blocks)) == [["add", "add", "shl", "usra"], ["add"]]
    assert result_of(hoisted, iterations=iterations) == result_of(kernel, iterations=iterations)


@pytest.mark.parametrize("options", [{"restrict": False}, {"restrict": True, "advance": 16}])
def test_memory_that_may_change_is_read_each_time(options):
    assert len(until("hoist", looped(**options)).blocks) == 1


def test_a_chains_first_five_rounds_run_once():
    before, loop = until("hoist", sphincs_kernels.chain(128, n=16, robust=False)).blocks

    def rounds(block):
        return {
            node.label.index for node in block.nodes if node.label.part == "Sigma1" and node.args
        }

    assert rounds(before) == set(range(6))
    assert rounds(loop) == set(range(6, 64))


def test_a_rotation_of_three_terms_goes_into_the_sum():
    kernel = kernel_of(lambda x, y, z: y + z + (rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22)))
    traded = until("allocate", kernel, context=TRADING)
    assert mix(traded) == {"add": 1, "shl": 2, "usra": 3, "eor": 2, "mla": 1, "ldr": 1}
    assert result_of(traded) == result_of(kernel)


def test_one_load_brings_four_constants():
    def sums(a, b, c, d, e):
        pairs = list(combinations((a, b, c, d, e), 2))[:8]
        return [x + y + (1000 + i) for i, (x, y) in enumerate(pairs)]

    kernel = kernel_of(sums)
    context = replace(CONTEXT, trades=(Trade("constants"),))
    traded = until("allocate", kernel, context=context)
    assert (mix(traded)["mla"], mix(traded)["ldr"]) == (8, 3)  # Two packs and the ones.
    assert result_of(traded) == result_of(kernel)


def test_the_search_over_selection_follows_the_core():
    def rounds(x, y):
        for _ in range(24):
            x, y = (x ^ y) + sha2.big_sigma("Sigma", x, (2, 13, 22)), x
        return x

    def chosen(**changes):
        core = replace(A72, slots_per_vector=8, **changes)
        return SELECTIONS["shortest"](kernel_of(rounds), replace(dataflow.CONTEXT, core=core))

    slow = replace(A72.timing("vector_multiply_lane"), latency=100)
    assert chosen() == (Trade("Sigma", 0),)
    assert chosen(timings={**A72.timings, "vector_multiply_lane": slow}) == ()
