"""The committed kernels' modelled figures meet their targets, and the manual gives the same."""

import json
import re
from functools import cache

import pytest

from kernels import catalogue
from support.paths import KERNELS, ROOT
from support.tools import LANESMITH, run

SLOT_FLOOR_TARGETS = {
    "sha256x4_words": 1740,
    "sha256x4_blocks": 1790,
    "sha256x4_fixed32": 1700,
    "sha256x4_fixed64": 3000,
}


@cache
def figures(path):
    """Of the loop if there is one, or else of a call; and whether llvm-mca is version 22."""
    report = json.loads(run(LANESMITH, "analyze", "--json", path).stdout)
    (function,) = report["functions"]
    counted = function["loops"][0]["iteration"] if function["loops"] else function["call"]
    return counted["modelled_cycles"], report["llvm_mca"]["version"].startswith("22.")


def committed(kernel):
    return figures(KERNELS / "cortex-a72" / f"{kernel}.S")


@pytest.mark.parametrize(("kernel", "target"), SLOT_FLOOR_TARGETS.items())
def test_slot_floor(kernel, target):
    assert committed(kernel)[0]["slot_floor"] <= target


def test_the_core_kernel_beats_the_thesis_and_the_simpler_schedules(tmp_path):
    pinned = {}
    for schedule in ("source", "list"):
        path = tmp_path / f"{schedule}.S"
        run(LANESMITH, "generate", "sha256x4_words", "--schedule", schedule, "-o", path)
        pinned[schedule] = figures(path)[0]["llvm_mca_pinned"]
    cycles, llvm_22 = committed("sha256x4_words")
    assert cycles["board_estimate"] < 2100
    assert pinned["list"] < pinned["source"]
    if llvm_22:  # Older versions cannot be told a shift's latency.
        assert cycles["llvm_mca_pinned"] <= min(1400, 0.99 * pinned["list"])


@pytest.mark.parametrize("kernel", [variant.kernel for variant in catalogue.committed()])
def test_the_manual_is_current(kernel):
    page = (ROOT / "docs" / "kernel-figures.md").read_text()
    row = re.search(rf"^\| `{kernel}` \|[^|]*\|(.*)\|$", page, re.MULTILINE)
    floor, pinned, _ = (int(cell.replace(",", "")) for cell in row[1].split("|"))
    cycles, llvm_22 = committed(kernel)
    assert floor == pytest.approx(cycles["slot_floor"], abs=0.7)
    if llvm_22:
        assert pinned == pytest.approx(cycles["llvm_mca_pinned"], abs=0.7)
