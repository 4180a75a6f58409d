"""The examples of signing.md and python-api.md run, and the pages miss nothing."""

import os
import sys

import click

import lanesmith_sphincs
from docs.pages import blocks
from lanesmith_sphincs._cli.main import main
from lanesmith_sphincs._keyfile import algorithms
from signing.command import PROGRAM
from support import tools
from support.paths import ROOT


def run_in_shell(script, folder):
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    return tools.run("bash", "-euo", "pipefail", "-c", script, cwd=folder, env=environment).stdout


def test_the_commands_run(tmp_path):
    shown = run_in_shell("".join(blocks("docs/guide/signing.md", "sh")), tmp_path)
    assert "firmware.bin: OK" in shown
    assert "release.tar: OK" in shown


def test_the_examples_in_the_help_run(tmp_path):
    helps = "\n".join(command.help for command in main.commands.values())
    lines = [line for line in helps.splitlines() if line.strip().startswith("lanesmith-sphincs ")]
    assert all(line.strip() in main.help for line in lines)
    (tmp_path / "firmware.bin").touch()
    assert "firmware.bin: OK" in run_in_shell("\n".join(lines), tmp_path)


def test_the_python_runs_and_is_well_typed(tmp_path):
    script = tmp_path / "example.py"
    script.write_text("".join(blocks("docs/reference/python-api.md", "python")))
    assert "does not match" in tools.run(sys.executable, script, cwd=tmp_path).stdout
    tools.run(sys.executable, "-m", "mypy", "--cache-dir", tmp_path, script, cwd=ROOT)


def test_every_option_and_public_name_is_documented():
    page = (ROOT / "docs/guide/signing.md").read_text()
    options = [each for command in main.commands.values() for each in command.params]
    flags = {each.opts[0] for each in options if isinstance(each, click.Option)}
    assert [word for word in (*flags, algorithms._SPHINCS_OID) if word not in page] == []
    page = (ROOT / "docs/reference/python-api.md").read_text()
    assert [name for name in lanesmith_sphincs.__all__ if name not in page] == []
