from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lanesmith.analysis.static.flow import FlowGraph
from lanesmith.errors import LanesmithError

ADD = "add x0, x0, #1"


@pytest.mark.parametrize(
    ("text", "call", "iterations"),
    [
        pytest.param(f"{ADD}; {ADD}", 2, [], id="no return"),
        pytest.param(f"cbz x2, 2f; 1: {ADD}; cbnz x2, 1b; 2: ret", 4, [2], id="guarded loop"),
        pytest.param(f"{ADD}; cbnz x2, f; ret", 3, [2], id="loop to the global symbol"),
        pytest.param(f"1: cbz x2, 2f; {ADD}; {ADD}; b 1b; 2: ret", 5, [4], id="test at the top"),
        pytest.param(f"b 2f; 1: {ADD}; {ADD}; 2: cbnz x2, 1b; ret", 5, [3], id="jump to the test"),
        pytest.param(f"1: {ADD}; 2: {ADD}; cbnz x1, 2b; cbnz x2, 1b; ret", 5, [4, 2], id="nested"),
        pytest.param(
            f"1: cbz x1, 3f; 2: cbz x2, 1b; {ADD}; b 2b; 3: ret", 5, [4, 3], id="continue outer"
        ),
        pytest.param(f"cbz x1, 1f; {ADD}; ret; 1: {ADD}; {ADD}; ret", 4, [], id="longer arm"),
        pytest.param(f"cbz x1, 2f; b 1f; 2: ret; 1: {ADD}; b 2b", 5, [], id="backward, no loop"),
        pytest.param("b 1f; .word 0x8b000000, 0x8b000000; 1: ret", 2, [], id="data jumped over"),
        pytest.param("ldr x0, =0x8b0000008b000000", 1, [], id="literal pool"),
        pytest.param(f"{ADD}; .long 0x8b000000; ret", 3, [], id="instruction as data"),
    ],
)
def test_instructions_in_a_call_and_in_each_iteration(reports, text, call, iterations):
    function = reports(f".global f\nf: {text}")["f"]
    assert function.call.instructions == call
    assert [loop.iteration.instructions for loop in function.loops] == iterations


def test_functions_are_told_from_labels_and_tables(reports):
    found = reports(f"""
        .global first, alias, table
        first: alias: bl helper
        again: {ADD}; cbnz x0, again
               b second
        table: .word 1, 2, 3
        helper: ret
        .type second, %function
        second: {ADD}; bl abort
        .size second, . - second
        unused: {ADD}; ret
        .section .text.cold, "ax"
        cold: ret
    """)
    sizes = {name: function.call.instructions for name, function in found.items()}
    assert sizes == {"first": 4, "helper": 1, "second": 2, "unused": 2, "cold": 1}
    assert found["first"].calls_not_followed == 2
    assert [(loop.label, loop.offset) for loop in found["first"].loops] == [("again", 4)]


def test_what_the_longest_path_leaves_out_is_counted(reports):
    found = reports(f"f: cbz x1, 1f; {ADD}; ret; 1: {ADD}; {ADD}; br x3; {ADD}; ret; .p2align 6")
    assert (found["f"].instructions_off_path, found["f"].calls_not_followed) == (4, 1)


def test_a_fragment_is_named_after_its_section(reports):
    found = reports(f"{ADD}\nloop: cbnz x0, loop")
    assert {name: function.call.instructions for name, function in found.items()} == {".text": 2}


def test_choosing_a_function(reports):
    text = "one: ret\ntwo: alias: ret"
    assert list(reports(text, "alias")) == ["alias"]
    with pytest.raises(LanesmithError, match="unknown function 'three'; choose from: one, two"):
        reports(text, "three")


def test_limits(reports):
    with pytest.raises(LanesmithError, match=r"501 functions and loops.*--symbol"):
        reports(".rept 500\n1: cbz x0, 1b\n.endr")
    with pytest.raises(LanesmithError, match="1,048,580 bytes of code"):
        reports("ret; .space 1 << 20")
    with pytest.raises(LanesmithError, match="no instructions"):
        reports("#ifdef NEVER\nret\n#endif\n.word 1")


@settings(max_examples=500)
@given(st.lists(st.lists(st.integers(0, 7), max_size=2), min_size=8, max_size=8))
def test_paths_in_any_graph_visit_a_block_at_most_once(edges):
    graph = FlowGraph(0, dict(enumerate(edges)), dict.fromkeys(range(8), 1))
    paths = {head: graph.longest_iteration(head) for head in graph.loop_heads}
    for start, path in [(0, graph.longest_call()), *paths.items()]:
        assert path[0] == start
        assert len(set(path)) == len(path)
        assert paths or all(b in edges[a] for a, b in pairwise(path))
    for head, path in paths.items():
        assert len(path) > 1 or head in edges[head]
