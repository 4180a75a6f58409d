"""The forms of Keccak that x86-64 takes, in the interpreter, before any pass."""

from random import Random

import pytest

from lanesmith.algorithms import keccak_forms
from lanesmith.algorithms.catalogue import describer
from lanesmith.ir import interpreter, ops
from lanesmith.passes.opt.fold import fold

FORMS = {"avx2": keccak_forms.AVX2, "avx512": keccak_forms.AVX512}


@pytest.mark.parametrize(
    ("extension", "name"),
    [
        *((extension, name) for extension in FORMS for name in ("keccakf1600", "keccakf1600x2")),
        ("avx2", "keccakf1600x1_words"),
    ],
)
def test_a_form_computes_the_plain_description(extension, name):
    plain, form = describer(name)(128), FORMS[extension][name](128)
    random = Random(0)
    expected = {b.name: bytearray(random.randbytes(size)) for b, size in plain.reach({}).items()}
    found = {name: data.copy() for name, data in expected.items()}
    interpreter.run(plain, expected, {})
    interpreter.run(form, found, {})
    assert found == expected
    assert (form.name, form.parameters) == (name, plain.parameters)


def test_one_state_takes_five_vectors():
    (loop,) = keccak_forms.AVX512["keccakf1600"](128).loops
    nodes = fold(loop.body.nodes)
    assert [node.shape.size for node in nodes if node.op is ops.BLOCK_PARAM] == [64] * 5
    # Four rounds transpose once, where the paper's transpose each time.
    assert sum(node.op is ops.SHUFFLE and len(node.args) == 2 for node in nodes) == 12


def test_avx2_rotates_four_words_a_round_by_whole_bytes_or_not_at_all():
    (loop,) = keccak_forms.AVX2["keccakf1600x4"](128).loops
    rho = [node for node in loop.body.nodes if node.label.part == "rho"]
    assert sum(node.immediate % 8 > 0 for node in rho) == 2 * (25 - 4)
