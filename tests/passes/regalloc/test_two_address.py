"""Which input a two-address instruction overwrites."""

import pytest

from lanesmith.algorithms import sha2
from support.dataflow import kernel_of, mix, until


@pytest.mark.parametrize(("free", "mnemonic"), [(0, "bsl"), (1, "bif"), (2, "bit")])
def test_a_select_overwrites_whichever_argument_is_dead(free, mnemonic):
    def function(x, y, z):
        chosen = sha2.ch(x, y, z)
        return [chosen - word for i, word in enumerate((x, y, z)) if i != free]

    assert mix(until("allocate", kernel_of(function))) == {mnemonic: 1, "sub": 2}


def test_a_select_copies_only_when_every_argument_lives_on():
    kernel = kernel_of(lambda x, y, z: sha2.ch(x, y, z) - x - y - z)
    assert mix(until("allocate", kernel)) == {"mov": 1, "bsl": 1, "sub": 3}
