import os
import shutil
import sys

import pytest

from support import tools, vectors
from support.paths import TESTS


@pytest.mark.parametrize("name", ["sample", "sample.json"])
def test_vectors_come_from_the_named_directory(name, tmp_path, monkeypatch):
    (tmp_path / "sample.json").write_text('{"cases": [1]}')
    monkeypatch.setenv("LANESMITH_VECTORS", str(tmp_path))
    assert vectors.load(name) == {"cases": [1]}


@pytest.mark.parametrize(
    ("ci", "status", "summary"),
    [("", 0, "NOT CHECKED: the test vectors were absent, so 1 skipped"), ("true", 1, "1 failed")],
    ids=["elsewhere", "ci"],
)
def test_absent_vectors_never_pass_quietly(ci, status, summary, tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(
        "from support import vectors\ndef test_it(): vectors.load('sample')\n"
    )
    environment = dict(os.environ, CI=ci, LANESMITH_VECTORS=str(tmp_path), PYTHONPATH=str(TESTS))
    process = tools.run(sys.executable, "-mpytest", cwd=tmp_path, env=environment, status=status)
    assert summary in process.stdout
