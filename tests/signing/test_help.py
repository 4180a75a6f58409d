"""--help is quick because of what it does not import. Time itself is never tested."""

import os
import re
import sys
from pathlib import Path

import pytest

from lanesmith.cli.main import main as generator
from lanesmith_sphincs._cli.main import main as signer
from support import tools

GROUPS = {"lanesmith": generator, "lanesmith-sphincs": signer}
SLOW = {
    "asn1crypto.core",
    "capstone",
    "cryptography",
    "elftools",
    "jinja2",
    "pycparser",
    "rich",
    "z3",
}


@pytest.mark.parametrize("program", GROUPS)
def test_help_imports_nothing_slow(program):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    log = tools.run(Path(sys.executable).with_name(program), "--help", env=environment).stderr
    imported = set(re.findall(r"\| +(\S+)$", log, flags=re.MULTILINE))
    assert "click" in imported
    assert not imported & SLOW


@pytest.mark.parametrize(
    ("program", "name"),
    [(program, name) for program in GROUPS for name in GROUPS[program].commands],
)
def test_each_command_has_an_example(program, name):
    command = GROUPS[program].commands[name]
    text = command.get_help(command.context_class(command))
    assert re.search(rf"Examples?:\s+{program} {name}\b", text)
