"""The commands that follow `generate`, on a kernel from a user's file."""

import json
import re

import pytest
from click.testing import CliRunner

from lanesmith.cli.main import main

KERNEL = """
from pathlib import Path
from lanesmith.api import kernel, rotl

Path("ran").touch()

@kernel("uint32_t a[8]")
def mix(a):
    a[0] = rotl(a[0], 7) + a[1]
"""
OF_SHA256 = re.compile(r"(?<!')sha-?256|2,?232|round \d", re.IGNORECASE)


def lanesmith(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(KERNEL)
    lanesmith("generate", "mine.py:mix", "-o", "mix.S")
    (tmp_path / "ran").unlink()
    return tmp_path


@pytest.mark.parametrize(
    ("command", "status", "expected"),
    [
        ("analyze mix.S", 0, "Board estimate"),
        ("report mix.S -o -", 0, "lanesmith_mix"),
        ("check mix.S", 2, "--against mine.py:mix"),
        ("check mix.S --no-equivalence", 0, "constant-time"),
    ],
)
def test_a_header_runs_no_python_and_nothing_assumes_sha256(folder, command, status, expected):
    # The same text would be taken from the cache, and leave no mark.
    (folder / "mine.py").write_text(KERNEL + "# Edited.\n")
    output = lanesmith(*command.split(), status=status)
    assert expected in output
    assert not OF_SHA256.search(re.sub(r"(?s)<script.*</script>", "", output))
    assert not (folder / "ran").exists()


def test_check_runs_the_file_that_the_user_names(folder):
    (folder / "mine.py").write_text(KERNEL.replace("7", "9"))
    assert "failed" in lanesmith("check", "mix.S", "--against", "mine.py:mix", status=1).lower()
    assert (folder / "ran").exists()


def test_compare(folder):
    output = lanesmith("compare", "mine.py:mix", "--steps", "1")
    assert "mine.py:mix: one call" in output
    assert not OF_SHA256.search(output)


def test_regenerate_runs_only_what_its_recipes_name(folder, monkeypatch):
    (folder / "mine.py").write_text(KERNEL + "# Edited.\n")
    (folder / "other.py").write_text(KERNEL.replace('"ran"', '"ran other"'))
    (folder / "kernels.toml").write_text('format = 1\n[files."other.S"]\nkernel = "other.py:mix"\n')
    (folder / "elsewhere").mkdir()
    monkeypatch.chdir(folder / "elsewhere")
    assert "wrote ../other.S" in lanesmith("regenerate", "../kernels.toml")
    assert "mix.S has no recipe" in lanesmith("regenerate", "--check", "../kernels.toml", status=1)
    assert [path.name for path in folder.rglob("ran*")] == ["ran other"]
    (function,) = json.loads(lanesmith("analyze", "../other.S", "--json"))["functions"]
    assert function["symbol"] == "lanesmith_mix"


def test_regenerate_keeps_the_c_header_current(folder):
    (folder / "kernels.toml").write_text('format = 1\n[files."mix.S"]\nkernel = "mine.py:mix"\n')
    assert "up to date" in lanesmith("regenerate", "--check", "kernels.toml")
    (folder / "mine.py").write_text(KERNEL.replace("a[8]", "a[12]"))
    assert "mix.h is stale" in lanesmith("regenerate", "--check", "kernels.toml", status=1)
    lanesmith("regenerate", "kernels.toml")
    assert "uint32_t a[12]" in (folder / "mix.h").read_text()
