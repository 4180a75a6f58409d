import pytest

from lanesmith.toolchain import assembler
from lanesmith.toolchain.assembler import Source
from lanesmith.toolchain.source_lines import SourceLines

TWO_SECTIONS = """\
#define ONE 1
    .section .text.a, "ax"
    add x0, x0, #ONE // first
    .section .text.b, "ax"
    nop
#include "more.inc"
    .section .text.a, "ax"
    ret
"""


@pytest.mark.parametrize("name", ["gas", "clang"])
def test_sections_are_told_apart(tmp_path, monkeypatch, name):
    (chosen,) = (each for each in assembler.elf_assemblers("aarch64") if each.name == name)
    monkeypatch.setattr(assembler, "elf_assemblers", lambda _: [chosen])
    (tmp_path / "more.inc").write_text("yield\n")
    lines = SourceLines(Source(TWO_SECTIONS, tmp_path / "two.S"))
    assert lines.at(".text.a", 0) == (3, "add x0, x0, #ONE // first")
    assert lines.at(".text.a", 4) == (8, "ret")
    assert lines.at(".text.b", 0) == (5, "nop")
    assert lines.at(".text.b", 4) is None


def test_a_compilers_line_numbers_are_not_taken_for_the_files_own(tmp_path):
    text = '.file 1 "other.c"\n.loc 1 2\nnop\n'
    assert SourceLines(Source(text, tmp_path / "compiled.s")).at(".text", 0) is None
