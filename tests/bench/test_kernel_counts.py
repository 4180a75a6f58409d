"""Pricing an x86-64 program's kernels from their own counts."""

from types import SimpleNamespace

import pytest

from lanesmith.analysis.analyze import analyze
from lanesmith.analysis.trace.costs import Model
from lanesmith.bench.x86_64 import modelled
from lanesmith.bench.x86_64.contest import prepare
from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import read_source
from support.paths import KERNELS, ROOT
from support.x86_64 import host
from tools.tables.keccak_x86 import all_rounds


def test_calls_and_further_iterations_are_priced_apart():
    counts = modelled.parse_counts("sign chain 2\nsign chain 30\nsign idle 0\nverify idle 0\n")
    assert counts == {"sign": {"chain": [2, 30]}}
    call, iteration = (SimpleNamespace(board_estimate=n) for n in (100, 60))
    loops = [SimpleNamespace(iteration=iteration)]
    report = SimpleNamespace(symbol="chain", call=call, loops=loops, whole_call=None)
    assert modelled.price(report, counts["sign"]["chain"]) == 2 * 100 + 28 * 60
    with pytest.raises(LanesmithError, match="the loops of chain"):
        modelled.price(report, [2])


def test_a_public_function_costs_what_the_analysis_of_its_kernel_gives(monkeypatch):
    monkeypatch.chdir(ROOT)
    model = Model(load_core("zen3"), None)
    if "avx2" not in host.real_extensions():
        with pytest.raises(LanesmithError, match="cannot run the back end avx2 on this machine"):
            prepare("avx2", model)
        return
    contest = prepare("avx2", model)
    contest.peers, contest.effort = (), 0.01
    for name, cycles in contest.permutations().modelled.items():
        (report,) = analyze(read_source(KERNELS / f"zen3/{name}.S"), model.core, None)
        assert cycles == pytest.approx(report.whole_call.board_estimate)
    assert name == "keccakf1600x4"


@pytest.mark.parametrize(("instructions", "cycles"), [(180, 12 * 50), (540, 4 * 50)])
def test_rounds_outside_our_loop_count_against_openssl(instructions, cycles):
    """A call has 24 rounds of 90 instructions, and 150 more for loading and storing."""
    loop = SimpleNamespace(iteration=SimpleNamespace(instructions=instructions, board_estimate=50))
    whole = SimpleNamespace(instructions=24 * 90 + 150)
    assert all_rounds(SimpleNamespace(loops=[loop], whole_call=whole)) == cycles
