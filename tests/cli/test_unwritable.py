"""Output that cannot be written, or that must not be."""

import subprocess
from pathlib import Path

import pytest

from support.tools import LANESMITH, run


@pytest.mark.parametrize("words", [["--help"], ["check", "absent.S"]])
def test_a_full_disk_is_no_failed_check(words):
    with Path("/dev/full").open("wb") as full:
        process = subprocess.run([LANESMITH, *words], stdout=full, stderr=full, check=False)
    assert process.returncode == 2


def test_the_report_does_not_replace_assembly(tmp_path):
    (tmp_path / "after.S").write_text("ret")
    assert "only an .html" in run(LANESMITH, "report", "-o", tmp_path / "after.S", status=2).stderr
    assert (tmp_path / "after.S").read_text() == "ret"
