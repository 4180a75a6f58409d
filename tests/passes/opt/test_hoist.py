"""What a loop does not change is computed before it."""

import pytest

from lanesmith.algorithms import sphincs_kernels
from lanesmith.ir.builder import rotr
from support.dataflow import builder, result_of, until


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
