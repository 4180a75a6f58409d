import shutil
from pathlib import Path

import pytest

from lanesmith.analysis.analyze import analyze
from lanesmith.cores import load_core
from lanesmith.errors import LanesmithError
from lanesmith.toolchain import limits
from lanesmith.toolchain.assembler import read_source
from support.tools import AARCH64_GCC, run

MACROS = """\
#include "count.h"
.include "twice.inc"
f:  // café
.rept COUNT
    twice x0
.endr
    ret
"""
PROGRAM = """
#include <stddef.h>
#include <stdint.h>
extern int other(int);
void mix(uint32_t *restrict a, const uint32_t *b, size_t n) {
    for (size_t i = 0; i < n; i++) a[i] = (a[i] >> 7 | a[i] << 25) * b[i] + (b[i] >> 3);
}
double mean(const float *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] < 0 ? -x[i] : x[i] * 1.5;
    return sum / n;
}
int pick(int n, long d) {
    switch (n) {
    case 0: return other(3);
    case 1: return d / other(1) % 7;
    case 2: return __builtin_popcountl(d);
    case 3: while (d & 1) d = other(d); return d;
    default: return 0;
    }
}
"""


@pytest.fixture(scope="module")
def a72():
    return load_core("cortex-a72")


@pytest.fixture
def count(a72):
    def instructions(path, *options):
        return sum(f.call.instructions for f in analyze(read_source(path, *options), a72, None))

    return instructions


@pytest.fixture(params=["gcc", "clang"])
def only_assembler(request, tmp_path_factory, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: request.param in name and which(name))


@pytest.mark.usefixtures("only_assembler")
@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [("a.S", "utf-8", "\n"), ("-a b.s", "utf-8-sig", "\r\n"), ("a.asm", "utf-16", "\r\n")],
)
def test_macros_and_includes(count, tmp_path, name, encoding, newline):
    (tmp_path / "count.h").write_text("#define COUNT 3\n")
    (tmp_path / "twice.inc").write_text(".macro twice r\nneg \\r, \\r\nneg \\r, \\r\n.endm\n")
    (tmp_path / name).write_text(MACROS, encoding=encoding, newline=newline)
    assert count(tmp_path / name) == 7


@pytest.mark.usefixtures("only_assembler")
def test_include_folders_and_defines(count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("src", "include"):
        Path(folder).mkdir()
    Path("include/base.h").write_text("#define BASE 2\n")
    Path("src/a.S").write_text("#include <base.h>\n.rept BASE + MORE\nneg x0, x0\n.endr")
    assert count(Path("src/a.S"), (Path("include"),), ("MORE=3",)) == 5


@pytest.mark.usefixtures("only_assembler")
def test_extensions_assemble_and_hash_comments_stay_comments(count, tmp_path):
    (tmp_path / "a.s").write_text("# if it is zero\neor3 v0.16b, v0.16b, v0.16b, v0.16b\n")
    assert count(tmp_path / "a.s") == 1


@pytest.mark.usefixtures("only_assembler")
@pytest.mark.parametrize(
    ("line", "cause"),
    [("frob x0", "mnemonic"), ('#include "absent.h"', "absent.h"), ("#error too new", "too new")],
)
def test_a_broken_file_gets_its_line_and_the_cause(count, tmp_path, line, cause):
    (tmp_path / "bad.S").write_text(f"#define A 1\nnop\n{line}\nret\n")
    with pytest.raises(LanesmithError, match=rf"bad\.S:3:.*{cause}"):
        count(tmp_path / "bad.S")


def test_an_object_file_is_not_taken_for_assembly(count, tmp_path):
    (tmp_path / "a.o").write_bytes(b"\x7fELF\0")
    with pytest.raises(LanesmithError, match="not a text file"):
        count(tmp_path / "a.o")


def test_a_missing_assembler_gets_its_install_command(count, tmp_path, monkeypatch):
    (tmp_path / "a.S").write_text("ret")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(LanesmithError, match="apt-get install gcc"):
        count(tmp_path / "a.S")


def test_an_enormous_expansion_is_stopped(count, tmp_path):
    (tmp_path / "a.S").write_text("ret; .space 1 << 27, 1")
    with pytest.raises(LanesmithError, match="64 MiB of output"):
        count(tmp_path / "a.S")


def test_a_tool_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "TIME_LIMIT_SECONDS", 0.1)
    with pytest.raises(LanesmithError, match="sleep did not finish"):
        limits.run(["sleep", "600"])


@pytest.mark.parametrize("compiler", [(AARCH64_GCC,), ("clang", "--target=aarch64-linux-gnu")])
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_compiler_output_is_priced_whole(a72, tmp_path, compiler, level):
    (tmp_path / "a.c").write_text(PROGRAM)
    run(*compiler, level, "-g", "-ffreestanding", "-S", "a.c", cwd=tmp_path)
    functions = analyze(read_source(tmp_path / "a.s"), a72, None)
    assert [function.symbol for function in functions] == ["mix", "mean", "pick"]
    for function in functions:
        assert function.loops or function.instructions_off_path
        assert not function.call.unpriced
        assert not any(loop.iteration.unpriced for loop in function.loops)
