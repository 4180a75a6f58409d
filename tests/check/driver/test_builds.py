"""Every other way to build a file must give the object that was proved."""

import re
from pathlib import Path

import pytest

from check.small_files import ADD, FRAME, appended, before_the_store, edited, failures

APPLE, CLANG = "#ifdef __APPLE__", "#if defined(__clang__) && defined(__ELF__)"
WRONG = "neg v0.4s, v0.4s"
CALL = "mov x9, x30 | bl {} | mov x30, x9"
HELPERS = ".text | one: ret | other: neg v0.4s, v0.4s | ret"


def either(condition, theirs, ours):
    return f"{condition} | {theirs} | #else | {ours} | #endif"


def changed(condition, old, theirs):
    return edited(old, either(condition, theirs, old))


def added(condition, text):
    return appended(f"{condition} | {text} | #endif")


def with_helpers(text):
    return text + HELPERS.replace(" | ", "\n") + "\n"


def tables(condition, directive):
    return edited("TABLES | .p2align", f"{either(condition, directive, 'TABLES')} | .p2align")


OTHER_OBJECTS = {
    **{
        f"{what} for {name}": text
        for name, build in (("clang", CLANG), ("Mach-O", APPLE))
        for what, text in {
            "another tail of the table": changed(build, ".long 1, 2, 0, 0", ".long 1, 2, 3, 4"),
            "a shorter table": changed(build, ".long 1, 2, 0, 0", ".long 1, 2"),
            "a label on another row": changed(
                build,
                "table: | .long 1, 2, 0, 0 | ",
                ".long 1, 2, 0, 0 | table: | .long 9, 9, 9, 9",
            ).replace("0, 0\n\n#endif", "0, 0\n.long 9, 9, 9, 9\n#endif\n"),
            "less alignment": changed(build, ".p2align 4 | table:", "table:"),
            "another addend": changed(
                build, "add x1, x1, LOW(table)", "add x1, x1, LOW(table) + 16"
            ),
            "another file's table": changed(build, "table:", "unused:"),
            "another entry point": changed(build, "F:", "").replace(
                "ret\n", f"ret\n{build}\nF:\n#endif\nhint #34\nret\n"
            ),
            "another global symbol": added(build, ".globl _g | .set _g, F + 4"),
            "a writable table": tables(build, ".data"),
            "another call": with_helpers(
                before_the_store(either(build, CALL.format("elsewhere"), CALL.format("one")))
            ),
        }.items()
    },
    "no property note for clang": edited(
        ".long 0xc0000000, 4, 3, 0",
        either(CLANG, ".long 0xc0000000, 4, 0, 0", ".long 0xc0000000, 4, 3, 0"),
    ),
    "an executable stack for clang": edited(
        '.section .note.GNU-stack, "", %progbits',
        either(
            CLANG,
            '.section .note.GNU-stack, "x", %progbits',
            '.section .note.GNU-stack, "", %progbits',
        ),
    ),
    "an initialiser for clang": added(CLANG, '.section .init_array, "aw" | .quad f'),
    "an initialiser for Mach-O": added(APPLE, ".mod_init_func | .p2align 3 | .quad _f"),
    "a weak function for Mach-O": added(APPLE, ".weak_definition _f"),
    "a hidden function for Mach-O": added(APPLE, ".private_extern _f"),
    "a common symbol for Mach-O": added(APPLE, ".comm _g, 8"),
    "a linker option for Mach-O": added(APPLE, '.linker_option "-lother"'),
    "a table of literals for Mach-O": tables(APPLE, ".literal4"),
    "a branch to another label for Mach-O": with_helpers(
        before_the_store(either(APPLE, CALL.format("other"), CALL.format("one")))
    ),
    "code that Mach-O may cut": before_the_store(
        f"half: | {APPLE} | .subsections_via_symbols | #endif"
    ),
    "a table that Mach-O may cut": edited(
        "1, 2, 0, 0", f"1, 2 | half: .long 0, 0 | {APPLE} | .subsections_via_symbols | #endif"
    ),
}

AUTOMATIC = (
    "#ifdef __ARM_FEATURE_SHA3",
    "#ifndef __PIC__",
    "#if __OPTIMIZE__",
    "#if defined NDEBUG && defined(__ANDROID__)",
    "#ifdef __AARCH64EB__",
    "#if __ARM_ARCH >= 9",
    "#if __GNUC__ == 99",
    "#if __ARM_FEATURE_PAC_DEFAULT & 2",
    "#if __has_include(<no/such.h>)",
    "#define LEVEL __ARM_ARCH | #if LEVEL > 8",
    "#if 0 | #elif defined(_WIN32)",
    "/* a | comment */ %: if\\ | def __ARM_FEATURE_SVE",
    "#ifndef __ARM_FEATURE_SVE | #define __ARM_FEATURE_SVE 0 | #endif | #if __ARM_FEATURE_SVE",
    "#ifdef NDEBUG | #define ONE | #endif | #if defined(ONE) && defined(__ANDROID__)",
    "#define N 1 | #ifndef N | #define N 0 | #undef NDEBUG | #endif | #ifdef NDEBUG",
    "# don't build src/*.S | #ifdef __ARM_FEATURE_SVE /* a comment */",
)
UNDER_OPTIONS = {
    **{each: before_the_store(f"{each} | {WRONG} | #endif") for each in AUTOMATIC},
    "right code that is left out": edited("str q0, [x0]", "#ifndef NDEBUG | str q0, [x0] | #endif"),
    "a branch for other tools": before_the_store(f"#ifdef _WIN32 | .seh_proc f | {WRONG} | #endif"),
    **{
        text: before_the_store(f"{text} | {WRONG} | .endif")
        for text in (
            '.ifnc __FILE__,"<stdin>"',
            ".ifc PIC,1",
            "#define JOIN(a, b) a##b | .ifc JOIN(__OPT, IMIZE__),1",
            ".ifc NDEBUG,1 | #undef NDEBUG",
        )
    },
    "a trigraph": before_the_store(f"{WRONG} | // undo it??/ | {WRONG}"),
    "a macro's value in a table": edited("1, 2, 0, 0", "1, 2, 0, __ARM_ARCH - 8"),
    "a note that an option changes": edited(
        ".long 0xc0000000, 4, 3, 0",
        either("#ifdef __OPTIMIZE__", ".long 0xc0000000, 4, 0, 0", ".long 0xc0000000, 4, 3, 0"),
    ),
}
ON_OTHER_SYSTEMS = {
    each: before_the_store(f"{each} | {WRONG} | #endif")
    for each in (
        "#ifdef FAST",
        "#if !defined(__ELF__) && !defined(__APPLE__)",
        "#if !defined(__linux__) && !defined(__APPLE__)",
        "#if defined(__APPLE__) && defined(__ARM_FEATURE_SVE2) && !defined(__clang__)",
        "#ifndef MINE | #define MINE | #else",
    )
}
SAME = {
    "the plain file": ADD,
    "a call": with_helpers(before_the_store(CALL.format("one"))),
    "whole functions as atoms": with_helpers(added(APPLE, ".subsections_via_symbols")),
    "two sections as one": appended(
        "#ifdef __ELF__ | .section .rodata.b | #endif | .p2align 5 | .long 7"
    ),
    "a table of distances": with_helpers(
        appended("next: .long next - table, one - .").replace(", one - .", "")
    ),
    "dead branches": before_the_store(
        f"#define N 2 | #if N > 2 || defined(__x86_64__) | {WRONG} | #endif"
    ),
    "a default": before_the_store(
        f"#ifndef N | #define N 2 | #endif | #if N > 2 | {WRONG} | #endif"
    ),
    "a refusal": added("#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__", "#error big-endian"),
    "a file that is left out whole": f"#ifdef __ARM_NEON\n{ADD}#endif\n",
    "a note for Linux alone": ADD.replace(
        "#define TABLES .section .rodata\n",
        "#define TABLES .section .rodata\n#endif\n#if defined(__linux__) || defined(__FreeBSD__)\n",
    ),
}


@pytest.mark.parametrize("name", [*OTHER_OBJECTS, *ON_OTHER_SYSTEMS])
def test_another_build_differs(name):
    assert list(failures({**OTHER_OBJECTS, **ON_OTHER_SYSTEMS}[name], ["armv8.0"])) == [
        "assemblers"
    ]


@pytest.mark.parametrize("name", UNDER_OPTIONS)
def test_a_compilers_macros_count_even_for_elf_alone(name):
    assert failures(UNDER_OPTIONS[name], ["assemblers", "armv8.0"]) == {"contents": "undecided"}


@pytest.mark.parametrize("name", SAME)
def test_every_build_is_the_same(name):
    assert failures(SAME[name], ["armv8.0"]) == {}


def test_each_assembler_builds_each_branch():
    only_clang = f".ifndef .gasversion. | {WRONG} | .endif"
    text = before_the_store(f"#if defined(NDEBUG) && !defined(__APPLE__) | {only_clang} | #endif")
    assert failures(text, ["armv8.0"]) == {"assemblers": "undecided"}


@pytest.mark.parametrize(("name", "faults"), [("f.S", {}), ("f.s", {"contents": "undecided"})])
def test_a_file_that_compilers_do_not_preprocess(name, faults):
    code = before_the_store(f"#if 0 | {WRONG} | #endif").partition(".text")[2]
    for macro, text in {
        "F": "f",
        "PAGE": "",
        "LOW": ":lo12:",
        "TABLES": ".section .rodata",
    }.items():
        code = re.sub(rf"\b{macro}\b", text, code)
    skipped = ["assemblers", "armv8.0", "branch-protection", "stack-note"]
    assert failures(code, skipped, path=Path(name)) == faults


def test_a_macro_is_settled_by_defining_it():
    text = edited("str q0, [x0]", "#if defined(NDEBUG) && LEVEL == 2 | str q0, [x0] | #endif")
    assert failures(text, ["armv8.0"], defines=("NDEBUG", "LEVEL=2")) == {}


@pytest.mark.parametrize(
    ("start", "end", "faults"),
    [
        ("#ifndef __FRAME_H__\n#define __FRAME_H__\n", "#endif\n", []),
        ("#pragma once\n", "", []),
        ("#pragma once\n#ifdef __OPTIMIZE__\n#define v1 v2\n#endif\n", "", ["contents"]),
    ],
    ids=["a guard", "once", "a branch"],
)
def test_included_files_are_read(start, end, faults, tmp_path):
    (tmp_path / "frame.h").write_text(start + FRAME + end, encoding="utf-8-sig", newline="\r\n")
    text = ADD.replace(FRAME, '#include "frame.h"\n' * 2)
    assert list(failures(text, ["assemblers", "armv8.0"], path=tmp_path / "small.S")) == faults
