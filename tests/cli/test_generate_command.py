import pytest
from click.testing import CliRunner

from lanesmith.cli.main import main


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
