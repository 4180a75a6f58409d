"""Timing by turns. No test here asserts a real time."""

from itertools import count, cycle

import pytest

from lanesmith.bench import programs, runs
from lanesmith.bench.instances import choose
from lanesmith.bench.turns import Contender, Timing, fastest, play, take_turns
from lanesmith.errors import LanesmithError
from support.paths import ROOT


def played(times, operations=("sign",), seconds=1.0, tick=1.0):
    """Each player repeats its list of times. A round takes `tick` seconds."""
    log = []

    def player(name):
        source = cycle(times[name])

        def take_turn(operation):
            log.append((name, operation))
            return [(next(source), 0)]

        return take_turn

    clock = count(step=tick).__next__
    return play({name: player(name) for name in times}, operations, seconds, clock), log


def test_each_case_keeps_its_own_fastest_turn():
    turns = [[(1, 10), (9, 90)], [(5, 50), (3, 30)], [(2, 20), (4, 40)]]
    assert fastest(turns) == Timing(seconds=2, cycles=20, spread=0.5)
    assert fastest([[(1, 0)], [(1, 0)]]).cycles is None


def test_players_and_operations_alternate():
    _, log = played({"a": [1], "b": [2]}, ["sign", "verify"])
    assert log == [("a", "sign"), ("b", "sign"), ("a", "verify"), ("b", "verify")] * 3


def test_a_quick_operation_gets_more_rounds():
    _, log = played({"a": [1]}, tick=1 / 8)
    assert len(log) == 8


@pytest.mark.parametrize(
    ("times", "rounds", "spread"), [([9, 1, 5, 1.01], 4, 0.01), ([9, 1, 5, 4, 3, 2], 6, 1)]
)
def test_a_fastest_turn_is_confirmed_or_marked(times, rounds, spread):
    found, log = played({"steady": [2], "disturbed": times}, seconds=0.25, tick=0.25)
    assert len(log) == 2 * rounds
    assert found["disturbed"]["sign"] == Timing(1, None, spread)


def test_a_slow_operation_gets_no_extra_rounds():
    _, log = played({"disturbed": [3, 1, 2]}, tick=2)
    assert len(log) == 3


@pytest.fixture(scope="module")
def ours():
    program = programs.library(ROOT, for_host=True)
    return runs.Driver(program, *choose(["SLH-DSA-SHA2-128f"]), {"LANESMITH_BACKEND": "portable"})


@pytest.mark.parametrize(("damaged", "operation"), [(100, "sign"), (-100, "verify")])
def test_a_contender_that_disagrees_with_any_signature_is_not_timed(ours, damaged, operation):
    with runs.contenders({"peer": ours}, ours, signatures=2, message_bytes=1000) as contenders:
        file = contenders["peer"].command[-1]
        signatures = bytearray(file.read_bytes())
        assert len(signatures) == 2 * 17088
        signatures[damaged] ^= 1
        file.write_bytes(signatures)
        with pytest.raises(LanesmithError, match=f"cannot time peer: {operation} gave a wrong"):
            take_turns(contenders, [operation])


@pytest.mark.parametrize(
    ("command", "reason"),
    [(["sh", "-c", "kill -ILL $$"], "killed by signal 4"), (["/nonexistent"], "No such file")],
)
def test_a_contender_that_cannot_run_is_named(command, reason):
    with pytest.raises(LanesmithError, match=f"cannot time peer: {reason}"):
        take_turns({"peer": Contender(command, {})}, ["sign"])
