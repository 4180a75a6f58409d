import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from lanesmith.cli.main import main
from support.tools import LANESMITH


def lanesmith(*words):
    return CliRunner().invoke(main, [str(word) for word in words])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sha3"], "unknown kernel 'sha3'; choose from: sha256x4_words, sha256x4_blocks"),
        (["--core", "m1"], "unknown core 'm1'; choose from: cortex-a72"),
        (["--core", "absent.toml"], "cannot read absent.toml"),
        (["--schedule", "best"], "choose from: source, interleaved, list, search"),
        (["--rotate", "ror"], "unknown rotate form 'ror'; choose from: eor, sri, usra"),
        (["--rotate", ""], "unknown rotate form ''"),
        (["--seed", "1"], 'seed is an option of schedule "search", not of "list"'),
        (["--schedule", "search", "--steps", "-1"], "steps must be from 0 to"),
        (["--symbol", "f\nret"], "is not a C identifier"),
        (["--symbol", "LANESMITH_TABLE"], "reserved for macros"),
        (["--schedule", "source", "--no-spills"], "and aarch64 has 32; allow spills or use"),
    ],
)
def test_a_refusal_names_the_cause_and_keeps_the_old_file(tmp_path, words, message):
    output = tmp_path / "out.S"
    output.write_text("mine")
    kernel = ["sha256x4_words"] if words[0].startswith("-") else []
    result = lanesmith("generate", *kernel, *words, "-o", output)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "is a folder"), ("a/b.S", "there is no folder"), ("core.toml", "is also an input")],
)
def test_a_wrong_destination(tmp_path, name, message):
    core = tmp_path / "core.toml"
    core.touch()
    result = lanesmith("generate", "sha256x4_words", "--core", core, "-o", tmp_path / name)
    assert result.exit_code == 2
    assert message in result.stderr


def test_help_lists_the_kernels():
    assert "sha256x4_words, sha256x4_blocks" in lanesmith("generate", "--help").stdout


QUICK = ("generate", "sha256x4_interleave32")


def test_a_read_only_file_and_a_missing_folder_are_left_alone(tmp_path):
    (tmp_path / "mine.S").touch(0o444)
    assert "read-only" in lanesmith(*QUICK, "-o", tmp_path / "mine.S").stderr
    assert "is a folder" in lanesmith(*QUICK, "-o", f"{tmp_path}/new/").stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.S", "")]


def test_standard_output_by_name_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("old\n")
    with log.open("a") as stream:
        subprocess.run([LANESMITH, *QUICK, "-o", "/dev/stdout"], stdout=stream, check=True)
    assert log.read_text() == "old\n" + lanesmith(*QUICK).stdout


def test_a_full_disk_is_an_error_with_its_cause():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([LANESMITH, *QUICK], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (2, b"Error: No space left on device\n")
