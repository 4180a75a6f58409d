"""The parts of `make bench-estimates` that need no clock."""

import pytest

from lanesmith.bench.x86_64 import machine
from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError
from tools.estimates import kernels, table
from tools.paths import KERNELS


def pretend(monkeypatch, vendor, family, model):
    processor = machine.Processor("a processor", vendor, family, model, frozenset(["avx2"]))
    monkeypatch.setattr(machine, "is_host", lambda: True)
    monkeypatch.setattr(machine, "this_processor", lambda: processor)


@pytest.mark.parametrize(
    ("processor", "core"),
    [(("AuthenticAMD", 25, 1), "zen3"), (("GenuineIntel", 6, 207), "golden-cove")],
)
def test_the_machine_chooses_the_core(monkeypatch, processor, core):
    pretend(monkeypatch, *processor)
    assert table.host_core(None).name == core


def test_an_unknown_machine_needs_a_core(monkeypatch):
    pretend(monkeypatch, "GenuineIntel", 6, 60)
    with pytest.raises(LanesmithError, match="give one with --core"):
        table.host_core(None)


@pytest.mark.parametrize(
    ("file", "has", "arguments"),
    [
        ("zen3/sha256x4_blocks_sha2.S", "sha2", [("b", "p", "1"), ("b", "p", "16")]),
        ("zen3/sha256x4_blocks_sha2.S", "avx512", []),
        ("skylake-x/keccakf1600.S", "avx512", [("b",)]),
        ("skylake-x/keccakf1600.S", "sha2", []),
    ],
)
def test_only_what_the_machine_can_run_is_called(monkeypatch, tmp_path, file, has, arguments):
    monkeypatch.setattr(kernels, "link", lambda *_: None)  # It needs an x86-64 host.
    cases = kernels.cases(KERNELS / file, load_core("zen5"), frozenset([has]), tmp_path / "a.so")
    assert [case.call.arguments for case in cases] == arguments
