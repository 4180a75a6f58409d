"""Puts each fault into a copy of the checkout. It is slow, so only `make test-faults` runs this."""

import functools
import os
import shutil
import sys
from xml.etree import ElementTree

import pytest

from faults.table import FAULTS
from support import tools
from support.paths import ROOT

LINKED = [".venv", ".cache"]


class Copy:
    def __init__(self, root):
        self.root = root
        left_out = shutil.ignore_patterns(*LINKED, ".git", "__pycache__", ".*_cache")
        shutil.copytree(ROOT, root, ignore=left_out)
        shutil.rmtree(root / "build", ignore_errors=True)
        for name in LINKED:
            (root / name).symlink_to(ROOT / name)
        self.environment = {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": root / "gen",  # Ahead of the installed package.
            "PYTHONDONTWRITEBYTECODE": "1",
            "LANESMITH_VECTORS": os.environ.get("LANESMITH_VECTORS")
            or ROOT.parent / "shared" / "vectors",
        }

    def outcome(self, test):
        """How one test ended, and its output. A build that fails in a fixture is an "error"."""
        report = self.root.with_name("report.xml")
        report.unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--junitxml={report}"]
        command += [f"--basetemp={self.root.with_name('scratch')}", test]
        process = tools.run(*command, cwd=self.root, env=self.environment, status=None)
        output = process.stdout + process.stderr
        assert report.exists(), output
        (case,) = ElementTree.parse(report).iter("testcase")
        endings = [part.tag for part in case if part.tag in ("failure", "error", "skipped")]
        return " ".join(endings) or "pass", output


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("faults") / "checkout")


@pytest.fixture(scope="module")
def outcome_without_a_fault(copy):
    return functools.cache(copy.outcome)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.kind}.{fault.name}")
def test_the_fault_is_caught(copy, outcome_without_a_fault, fault):
    for test in fault.caught_by:
        ending, output = outcome_without_a_fault(test)
        assert ending == "pass", f"without the fault:\n{output}"

    path = copy.root / fault.file
    sound = path.read_text(encoding="utf-8")
    path.write_text(fault.put_into(sound), encoding="utf-8")
    try:
        for test in fault.caught_by:
            ending, output = copy.outcome(test)
            print(output)
            assert ending == "failure", f"with the fault, {test} gave: {ending}"
    finally:
        path.write_text(sound, encoding="utf-8")
