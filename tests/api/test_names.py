"""A symbol or an argument's name is refused, or gives files that the compilers take."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from lanesmith.api import LanesmithError
from lanesmith.api.declarations import read_declaration
from lanesmith.cli.main import main
from lanesmith.pipeline.recipe import Recipe
from support import tools

SOURCE = """\
from lanesmith.api import kernel
@kernel("uint32_t a[4]")
def f(a):
    a[0] += 5
"""
INCLUDES = "#include <stddef.h>\n#include <stdint.h>\n"
LINUX, APPLE = ("clang", "--target=aarch64-linux-gnu"), ("clang", "--target=arm64-apple-macos")
COMPILERS = [
    (tools.AARCH64_GCC, "-xc", "-std=gnu2x", "-D_GNU_SOURCE"),
    (*LINUX, "-xc", "-std=gnu2x"),
    (*LINUX, "-xc++", "-std=gnu++20"),
]
# What no header shows: the keywords, and the names that compilers declare themselves.
BUILT_IN = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while alignas alignof bool constexpr false nullptr static_assert
    thread_local true typeof typeof_unqual _Atomic _BitInt asm catch class const_cast delete
    dynamic_cast explicit export friend mutable namespace new operator private protected public
    reinterpret_cast static_cast template this throw try typeid typename using virtual wchar_t and
    and_eq bitand bitor compl not not_eq or or_eq xor xor_eq char16_t char32_t decltype noexcept
    char8_t concept consteval constinit co_await co_return co_yield requires nullptr_t
""".split()  # noqa: SIM905
REGISTERS = [
    "x0",
    "W1",
    "sp",
    "xzr",
    "lr",
    "v0",
    "q31",
    "lsl",
    "ret",
    "a",
    "label",
    "PAGE",
    "L",
    "_",
]
LOOKALIKES = ["integer", "Int", "my_t", "int24_t", "INTERNAL_MAX", "round", "final", "import"]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.py").write_text(SOURCE)


def is_symbol(name):
    try:
        Recipe("sha256x4_words", symbol=name).checked()
    except LanesmithError as error:
        assert name[:50] in str(error)  # noqa: PT017
        return False
    return True


def is_argument(name):
    try:
        return bool(read_declaration(f"uint32_t *{name}"))
    except LanesmithError:
        return False


def lanesmith(*words):
    return CliRunner().invoke(main, words)


def test_no_keyword_is_taken():
    assert [name for name in BUILT_IN if is_symbol(name) or is_argument(name)] == []


@pytest.mark.parametrize("compiler", COMPILERS, ids=" ".join)
def test_every_name_that_a_compiler_knows_is_refused_or_harmless(compiler):
    Path("includes.h").write_text(INCLUDES)
    seen = tools.run(*compiler, "-E", "-dD", "-P", "includes.h").stdout
    names = {*re.findall(r"\b[A-Za-z_]\w*", seen), *LOOKALIKES, "main", "va_start", "va_copy"}
    assert {"uint_fast8_t", "UINT64_C", "linux"} <= names
    functions = [f"void {name}(uint32_t *);" for name in filter(is_symbol, names)]
    arguments = [f"void f_{name}(uint32_t *{name}, size_t);" for name in filter(is_argument, names)]
    Path("all.h").write_text(INCLUDES + "\n".join(functions + arguments))
    tools.run(*compiler, "-fsyntax-only", "all.h")


def test_no_symbol_becomes_a_macro_for_mach_o():
    macros = tools.run(*APPLE, "-xassembler-with-cpp", "-E", "-dM", "/dev/null").stdout
    names = re.findall(r"#define _(\w+)", macros)
    assert "LP64" in names
    assert list(filter(is_symbol, names)) == []


def test_names_that_only_look_taken_are_free():
    assert all(map(is_symbol, LOOKALIKES + REGISTERS))
    assert all(map(is_argument, [*LOOKALIKES, "main", "std", "offsetof", "INT8_C", "defined"]))


@pytest.mark.parametrize("assembler", [(tools.AARCH64_GCC,), LINUX, APPLE], ids=" ".join)
def test_a_word_of_the_assembler_is_a_symbol_like_any_other(assembler):
    assert lanesmith("generate", "k.py:f", "-o", "f.S").exit_code == 0
    copies = (f'#define LANESMITH_SYMBOL {name}\n#include "f.S"\n' for name in REGISTERS)
    Path("all.S").write_text("".join(copies))
    tools.run(*assembler, "-c", "all.S", "-o", "all.o")
    prefix = "_" * (assembler is APPLE)
    assert all(f"{prefix}{name}\0".encode() in Path("all.o").read_bytes() for name in REGISTERS)


@pytest.mark.parametrize(
    "words",
    [
        ("generate", "k.py:f", "--symbol", "size_t", "-o", "out.S"),
        ("generate", "sha256x4_words", "--symbol", "size_t", "--vendor", "out"),
        ("regenerate", "r.toml"),
    ],
)
def test_a_refusal_names_the_symbol_and_writes_nothing(words):
    Path("r.toml").write_text('format = 1\n[files."out.S"]\nkernel = "k.py:f"\nsymbol = "size_t"')
    result = lanesmith(*words)
    assert result.exit_code == 2
    assert "symbol 'size_t' is defined by <stddef.h>" in result.stderr
    assert not list(Path().glob("out*"))


def test_an_array_that_c_cannot_declare_is_refused():
    with pytest.raises(LanesmithError, match="a is too large for C"):
        read_declaration("uint32_t a[999999999][999999999]")
