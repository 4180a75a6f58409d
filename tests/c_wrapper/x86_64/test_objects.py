"""What the x86-64 library shows to a linker, and that it compiles for macOS and Windows."""

import re

import pytest
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from support import tools
from support.paths import ROOT

SOURCES = ROOT / "c_wrapper/src"
ENDBR64 = bytes.fromhex("f30f1efa")


def link_everything(builds, output, *more):
    """Without the start files, since Debian's lack the note."""
    flags = ["-shared", "-nostdlib", "-Wl,-z,cet-report=error,-z,text,--fatal-warnings"]
    archive = ["-Wl,--whole-archive", builds["host"].directory / "liblanesmith.a"]
    return tools.run("cc", *flags, *archive, *more, "-o", output, status=None)


def test_every_object_keeps_cet_on_and_the_stack_not_executable(builds, tmp_path):
    linked = link_everything(builds, tmp_path / "all.so")
    assert (linked.returncode, linked.stderr) == (0, "")
    assert "IBT, SHSTK" in tools.run("readelf", "--notes", tmp_path / "all.so").stdout
    with (tmp_path / "all.so").open("rb") as file:
        elf = ELFFile(file)
        (stack,) = elf.iter_segments("PT_GNU_STACK")
        assert not stack["p_flags"] & P_FLAGS.PF_X
        text = elf.get_section_by_name(".text")
        code, start = text.data(), text["sh_addr"]
        functions = {
            symbol.name: code[symbol["st_value"] - start :][:4]
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
            if symbol["st_info"]["type"] == "STT_FUNC"
            and re.fullmatch(r"lanesmith_\w+", symbol.name)
        }
    assert "lanesmith_sign" in functions
    assert [name for name, first in functions.items() if first != ENDBR64] == []


def test_one_object_without_the_note_is_noticed(builds, tmp_path):
    (tmp_path / "plain.s").write_text('ret\n.section .note.GNU-stack, ""\n')
    assert "IBT" in link_everything(builds, tmp_path / "all.so", tmp_path / "plain.s").stderr


@pytest.fixture
def compiled_for(sysctl_header, tmp_path):
    """The names that the back ends' objects define and need. The C library is only declared."""
    (tmp_path / "stdlib.h").write_text("char *getenv(const char *);\n_Noreturn void abort(void);\n")
    (tmp_path / "string.h").write_text(
        "#include <stddef.h>\n"
        "void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);\n"
        "void *memset(void *, int, size_t);\n"
        "int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);\n"
    )
    sources = [*SOURCES.glob("backend/x86_64/*.c"), *SOURCES.glob("backend/portable/*.c")]
    sources += [SOURCES / "backend/choose.c", SOURCES / "util/wipe.c"]
    folders = (tmp_path, sysctl_header, SOURCES, ROOT / "c_wrapper/include")
    flags = ["-std=c11", "-ffreestanding", "-nostdlibinc", "-Wall", "-Wextra", "-Werror"]
    flags += [f"-I{folder}" for folder in folders]
    nm = tools.llvm_mca().replace("llvm-mca", "llvm-nm")

    def compile_all(triple):
        tools.run("clang", f"--target={triple}", *flags, "-c", *sources, cwd=tmp_path)
        objects = [*tmp_path.glob("*.o")]
        kinds = ("--defined-only", "--undefined-only")
        return [{*tools.run(nm, "-j", kind, *objects).stdout.split()} for kind in kinds]

    return compile_all


def test_for_macos_the_back_ends_call_the_kernels(compiled_for):
    defined, needed = compiled_for("x86_64-apple-macos11")
    assert "_lsm_backends" in defined
    assert "_sysctlbyname" in needed
    assert any(name.startswith("_lanesmith_zen") for name in needed)


@pytest.mark.parametrize("triple", ["x86_64-w64-mingw32", "x86_64-pc-windows-msvc"])
def test_for_windows_there_is_only_portable_c(compiled_for, triple):
    defined, needed = compiled_for(triple)
    assert {"lsm_backends", "lsm_this_cpu"} <= defined
    assert not [name for name in needed if name.startswith("lanesmith_")]
