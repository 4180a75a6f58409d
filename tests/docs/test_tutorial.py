"""The tutorial shows the example's own code, and its commands do what it says."""

import os
import re
import shutil

from docs.pages import blocks
from support import tools
from support.paths import ROOT

PAGE = "docs/guide/tutorial.md"
EXAMPLE = ROOT / "examples/chacha20"


def lines_of(text):
    return [line for line in text.splitlines() if line]


def test_the_code_is_the_examples():
    *pieces, test = blocks(PAGE, "python")
    kernel = (EXAMPLE / "chacha20.py").read_text()
    assert lines_of("".join(pieces)) == lines_of(kernel)
    assert test in (EXAMPLE / "test_chacha20.py").read_text()
    assert "".join(blocks(PAGE, "c")) in (EXAMPLE / "encrypt.c").read_text()


def test_the_kernel_is_short_and_uses_the_public_api_alone():
    kernel = (EXAMPLE / "chacha20.py").read_text()
    assert len(kernel.splitlines()) < 60
    assert re.findall(r"(?m)^\s*(?:from|import) (\S+)", kernel) == ["lanesmith.api"]


def test_the_commands_run(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "examples/chacha20")
    path = f"{tools.LANESMITH.parent}:{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "HOME": str(tmp_path)}
    script = "".join(blocks(PAGE, "sh"))
    output = tools.run("bash", "-euc", script, cwd=tmp_path, env=environment).stdout
    assert re.search(r"\d+ passed", output)
    assert "proved to be chacha20x4" in output
    assert f"It prints `{output.splitlines()[-1]}`" in (ROOT / PAGE).read_text()


def test_the_example_of_the_reference_for_testing():
    (example,), names = blocks("docs/guide/testing.md", "python"), {}
    exec(example, names)
    names["test_square"]()
