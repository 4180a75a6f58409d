"""The table of faults still fits the sources and the tests. injection.py puts the faults in."""

import sys
from dataclasses import replace

import pytest

from faults.table import FAULTS
from support import tools
from support.paths import ROOT


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.kind}.{fault.name}")
def test_the_fault_still_applies(fault):
    text = (ROOT / fault.file).read_text(encoding="utf-8")
    assert fault.put_into(text) != text
    assert fault.caught_by


def test_every_named_test_exists():
    named = {test for fault in FAULTS for test in fault.caught_by}
    files = {test.partition("::")[0] for test in named}
    listed = tools.run(sys.executable, "-m", "pytest", "--collect-only", "-q", *files, cwd=ROOT)
    assert named - set(listed.stdout.splitlines()) == set()


@pytest.mark.parametrize("text", ["", "old old"])
def test_a_fault_must_fit_in_exactly_one_place(text):
    with pytest.raises(AssertionError, match="not once"):
        replace(FAULTS[0], old="old").put_into(text)
