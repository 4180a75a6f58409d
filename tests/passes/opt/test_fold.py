"""What folding gains. That no pass changes a result is in test_random."""

import pytest

from lanesmith.algorithms import sha2
from lanesmith.ir.builder import swap_bytes, transpose
from support.dataflow import builder, kernel_of, mix, result_of, until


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
