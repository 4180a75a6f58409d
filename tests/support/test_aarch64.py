from pathlib import Path

import pytest

from support import aarch64, probes


def test_one_aarch64_process_serves_every_call():
    first = aarch64.call(probes.identity)
    assert first[0] == "aarch64"
    assert aarch64.call(probes.identity) == first


def test_values_travel_both_ways_and_output_is_shown(capsys):
    value = {"path": Path("/a b"), "large": bytes(range(256)) * 8192}
    assert aarch64.call(probes.echo, value) == value
    assert capsys.readouterr().out == "echoing\n"


def test_an_exception_is_raised_again_with_its_traceback():
    with pytest.raises(ZeroDivisionError) as caught:
        aarch64.call(probes.divide, 1, 0)
    assert "return a / b" in str(caught.value.__cause__)


def test_an_exception_that_cannot_travel_is_described():
    with pytest.raises(RuntimeError, match="holds a lock"):
        aarch64.call(probes.raise_unpicklable)


@pytest.mark.parametrize(
    ("function", "timeout", "message"),
    [(probes.crash, 300, "crashed with SIGSEGV in crash"), (probes.hang, 0.2, "no answer.* hang")],
    ids=["crash", "hang"],
)
def test_a_dead_worker_fails_one_call_only(function, timeout, message):
    with pytest.raises(aarch64.WorkerDied, match=message):
        aarch64.call(function, timeout=timeout)
    assert aarch64.call(probes.divide, 6, 3) == 2


def test_a_function_that_the_worker_cannot_import_is_refused():
    with pytest.raises(ValueError, match="module-level"):
        aarch64.call(lambda: None)


def test_assembly_is_built_and_called(tmp_path):
    source = tmp_path / "twice.S"
    source.write_text(".globl twice\n.type twice, %function\ntwice: add x0, x0, x0\nret\n")
    library = aarch64.shared_object([source], tmp_path / "twice.so")
    assert aarch64.call(probes.call_twice, library, 21) == 42
