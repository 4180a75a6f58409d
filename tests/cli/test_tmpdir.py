"""A temporary folder that cannot be used is never taken for a fault of the input."""

import os
import tempfile
from pathlib import Path

import pytest

from lanesmith.errors import LanesmithError
from lanesmith.toolchain import commands, limits
from support.paths import KERNELS
from support.tools import LANESMITH, run

KERNEL = KERNELS / "cortex-a72/sha256x4_interleave32.S"


@pytest.mark.parametrize(
    ("command", "folder"),
    [(["check"], "absent"), (["analyze"], "file"), (["report", "-o", "-"], "/proc")],
)
def test_another_folder_is_used(tmp_path, command, folder):
    (tmp_path / "file").touch()
    run(LANESMITH, *command, KERNEL, env={**os.environ, "TMPDIR": str(tmp_path / folder)})


def test_compilers_are_given_the_folder_that_works(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    made = commands.output_of("make a folder", ["mktemp", "-d"]).strip()
    assert made.startswith(tempfile.gettempdir())
    Path(made).rmdir()


def test_with_no_folder_at_all_the_error_names_the_variable(monkeypatch):
    def no_folder():
        raise FileNotFoundError

    monkeypatch.setattr(limits, "gettempdir", no_folder)
    with pytest.raises(LanesmithError, match="set TMPDIR"):
        limits.run(["true"])


def test_a_full_disk_is_named():
    with pytest.raises(LanesmithError, match=r"no room is left in .* set TMPDIR"):
        limits.run(["sh", "-c", "cat >/dev/full"], "text")
