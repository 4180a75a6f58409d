"""What each pass before scheduling gains. That none changes a result is in test_random."""

from dataclasses import replace

import pytest

from lanesmith.algorithms import sha2
from lanesmith.cores import Timing
from lanesmith.ir.builder import rotr, swap_bytes, transpose
from lanesmith.passes.isel.select import cheapest_rotate
from support.dataflow import A72, AARCH64, CONTEXT, builder, kernel_of, mix, result_of, until


def _there_and_back(words, between):
    return transpose([between(word) for word in transpose(words)], widest_first=True)


@pytest.mark.parametrize(
    ("function", "left"),
    [
        (lambda x: (x + 0 ^ 0 | 0) & -1, {}),
        (lambda x: (x ^ x) + 5 << 2, {"constant": 1}),
        (lambda x, y: (x & 0) + y, {}),
        (lambda x, y: (x + y, x + y), {"add": 1}),
        (lambda x, y: [x - y, x ^ y][1], {"xor": 1}),
        (lambda a, b, c, d: _there_and_back([a, b, c, d], lambda x: x), {}),
        (lambda a, b, c, d: _there_and_back([a, b, c, d], swap_bytes), {"swap bytes": 4}),
        (
            lambda a, b, c, d: transpose(transpose([a, b, c, d])),
            {"transpose even": 8, "transpose odd": 8},
        ),
    ],
)
def test_fold(function, left):
    kernel = kernel_of(function)
    assert mix(until("fold", kernel)) == left
    assert result_of(until("fold", kernel)) == result_of(kernel)


def test_a_constant_block_folds_the_whole_message_schedule():
    k, out, source = builder()
    state = [k.load(source, i) for i in range(8)]
    for i, word in enumerate(sha2.SHA256.compress(state, [k.word(t) for t in range(16)])):
        k.store(out, i, word)
    folded = until("reassociate", k.finish("padding", ""))
    assert not [node for node in folded.nodes() if node.label.family == "w[{}]"]
    assert mix(folded)["ldr"] == 64  # K + w, once a round.


@pytest.mark.parametrize(
    ("function", "spelled"),
    [
        (lambda x, y, z: (x & y) ^ (~x & z), {"bsl": 1}),
        (lambda x, y, z: z ^ (x & (y ^ z)), {"bsl": 1}),
        (lambda x, y, z: (x & y) ^ (x & z) ^ (y & z), {"eor": 1, "bsl": 1}),
        (lambda x, y, z: (x & y) | (z & (x | y)), {"eor": 1, "bsl": 1}),
        (lambda x, y, z: x ^ (~y & z), {"bic": 1, "eor": 1}),
        (lambda x, y: ~(~x & ~y), {"orr": 1}),
    ],
)
def test_logic_is_selected_by_what_it_computes(function, spelled):
    assert mix(until("select", kernel_of(function))) == spelled


@pytest.mark.parametrize(
    ("form", "spelled"),
    [("eor", ["eor", "shl", "ushr"]), ("sri", ["shl", "sri"]), ("usra", ["shl", "usra"])],
)
def test_rotate_forms(form, spelled):
    kernel = kernel_of(lambda x: rotr(x, 7))
    assert sorted(mix(until("allocate", kernel, context=replace(CONTEXT, rotate=form)))) == spelled


def test_the_default_rotate_follows_the_core():
    quick_insert = {**A72.timings, "vector_shift_insert": Timing(("F0", "F1"), 2, 1, 2)}
    assert cheapest_rotate(AARCH64, A72) == "usra"
    assert cheapest_rotate(AARCH64, replace(A72, timings=quick_insert)) == "sri"


def test_constants_in_a_sum_merge():
    assert mix(until("reassociate", kernel_of(lambda x, y: x + 1 + y + 2))) == {"ldr": 1, "add": 2}


def test_the_slowest_term_is_added_last():
    kernel = until("reassociate", kernel_of(lambda x, y, z: rotr(x, 1) + y + z))
    (store,) = (node for node in kernel.nodes() if node.op.name == "str")
    assert {arg.op.name for arg in store.args[0].args} == {"add", "usra"}


@pytest.mark.parametrize(("free", "mnemonic"), [(0, "bsl"), (1, "bif"), (2, "bit")])
def test_a_select_overwrites_whichever_argument_is_dead(free, mnemonic):
    def function(x, y, z):
        chosen = sha2.ch(x, y, z)
        return [chosen - word for i, word in enumerate((x, y, z)) if i != free]

    assert mix(until("allocate", kernel_of(function))) == {mnemonic: 1, "sub": 2}


def test_a_select_copies_only_when_every_argument_lives_on():
    kernel = kernel_of(lambda x, y, z: sha2.ch(x, y, z) - x - y - z)
    assert mix(until("allocate", kernel)) == {"mov": 1, "bsl": 1, "sub": 3}
