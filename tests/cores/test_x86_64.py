"""The keys that x86-64's core files add."""

import pytest

from lanesmith.cores import built_in_cores, load_core
from lanesmith.cores.x86_64 import CLASSES
from lanesmith.errors import LanesmithError

SMALL = """\
format = 1
name = "small"
target = "x86_64"
pipes = ["A", "B"]
dispatch_width = 2
reorder_buffer = 8
slots_per_vector = 1
[simulation]
schedulers.one = { pipes = ["A"], entries = 4 }
[classes]
vector_alu = { pipes = ["A", "B"], latency = 2, wide = { pipes = ["A"] } }
vector_ternary = { pipes = ["A"], latency = 1 }
"""
LACKS = {"zen3": {"avx512"}, "zen4": set(), "zen5": set(), "skylake-x": {"sha2"}}


@pytest.fixture
def load(tmp_path):
    def core(text):
        (tmp_path / "core.toml").write_text(text)
        return load_core(str(tmp_path / "core.toml"))

    return core


@pytest.mark.parametrize("name", built_in_cores("x86_64"))
def test_a_built_in_core_prices_all_but_the_extensions_that_it_lacks(name):
    core = load_core(name)
    assert {core.lacks(each) for each in CLASSES if each not in core.timings} == LACKS[name]
    assert core.extensions == {"avx512", "sha2"} - LACKS[name]


def test_a_wide_table_changes_only_its_own_keys(load):
    wide = load(SMALL).timing("vector_logic_512")
    assert (wide.pipes, wide.latency) == (("A",), 2)


def test_without_the_classes_of_avx512_there_are_no_wide_forms(load):
    with pytest.raises(LanesmithError, match=r"avx512 extension.*\[classes.vector_ternary\]"):
        load(SMALL.rpartition("vector_ternary")[0]).timing("vector_alu_512")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('wide = { pipes = ["A"]', 'wide = { pipes = ["C"]', ":11: .*wide.pipes names 'C'"),
        ("wide = { pipes", "wide = { pipe", ":11: .*wide.pipe is not a known key"),
        ("vector_ternary", "vector_sha3", ":12: classes.vector_sha3 is not a known key"),
        ("entries = 4", "entries = 0", ":9: .*entries must be"),
        (
            "[classes]",
            'schedulers.two = { pipes = ["A"], entries = 1 }\n[classes]',
            ":10: .*another",
        ),
        ("[classes]", "vector_width = 0\n[classes]", ":10: simulation.vector_width must be"),
        ("reorder_buffer = 8", "in_order = true", ":8: simulation cannot go with"),
    ],
)
def test_a_broken_file_gets_its_line_and_the_cause(load, old, new, message):
    with pytest.raises(LanesmithError, match=message):
        load(SMALL.replace(old, new))
