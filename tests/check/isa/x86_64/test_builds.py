"""Every other way to build an x86-64 file must give the program that was proved."""

import pytest

from check import small_files
from check.isa.x86_64.files import ADD, STORE, appended, before_the_store, edited, lines
from check.small_files import failures, report

APPLE, CLANG = "#ifdef __APPLE__", "#if defined(__clang__) && defined(__ELF__)"
LOAD = "vpaddd table(%rip), %xmm0, %xmm0"
WRONG = "vpaddd %xmm0, %xmm0, %xmm0"
HELPERS = lines(f".text | one: ret | other: {WRONG} | ret | ")


def either(condition, theirs, ours):
    return f"{condition} | {theirs} | #else | {ours} | #endif"


def changed(condition, old, theirs):
    return edited(old, either(condition, theirs, old))


def inserted(condition, theirs, ours):
    return before_the_store(either(condition, theirs, ours))


def added(condition, text):
    return appended(f"{condition} | {text} | #endif")


OTHER_PROGRAMS = {
    **{
        f"{what} for {name}": text
        for name, build in (("clang", CLANG), ("Mach-O", APPLE))
        for what, text in {
            "another register": changed(build, LOAD, LOAD.replace("%xmm0,", "%xmm1,")),
            "another encoding": changed(build, LOAD, "paddd table(%rip), %xmm0"),
            "another addend": changed(build, LOAD, LOAD.replace("table", "table + 1")),
            "another file's table": changed(build, "table:", "unused:"),
            "another tail of the table": changed(build, ".long 1, 2, 0, 0", ".long 1, 2, 3, 4"),
            "less alignment": changed(build, ".p2align 4 | table:", "table:"),
            "another immediate": inserted(build, "mov $1, %eax", "mov $2, %eax"),
            "operands that do not commute": inserted(
                build, "vpsubd %xmm1, %xmm0, %xmm0", "vpsubd %xmm0, %xmm1, %xmm0"
            ),
            "another label": inserted(build, "call other", "call one") + HELPERS,
            "a jump into a no-op": inserted(build, "jmp 1f + 1 | 1: nopl (%rax)", "nop"),
            "a jump over the store": changed(build, STORE, f"jmp 1f | {STORE} | 1:"),
            "another global symbol": added(build, ".globl _g | .set _g, F"),
        }.items()
    },
    "no property note for clang": changed(
        CLANG, ".long 0xc0000002, 4, 3, 0", ".long 0xc0000002, 4, 1, 0"
    ),
    "a late landing pad for clang": changed(CLANG, "endbr64", "nop | endbr64"),
    "an initialiser for Mach-O": added(APPLE, ".mod_init_func | .p2align 3 | .quad _f"),
    "a weak function for Mach-O": added(APPLE, ".weak_definition _f"),
    "a table of literals for Mach-O": changed(APPLE, "TABLES | .p2align 4", ".literal16"),
    "code that Mach-O may cut": before_the_store(
        f"half: | {APPLE} | .subsections_via_symbols | #endif"
    ),
    "a branch for a user's macro": before_the_store(f"#ifdef FAST | {WRONG} | #endif"),
    "syntax for ELF alone": appended(".hidden F"),
}
SAME = {
    "the plain file": ADD,
    "other padding": before_the_store(
        "mov $3, %eax | .p2align 6 | 1: dec %eax | .p2align 5 | jnz 1b"
    ),
    "padding that gas jumps over": before_the_store(".p2align 8"),
    "a move that clang turns round": before_the_store("vmovdqa %xmm8, %xmm1"),
    "operands that commute": inserted(
        CLANG, "vpxor %xmm1, %xmm9, %xmm2", "vpxor %xmm9, %xmm1, %xmm2"
    ),
    "branches of other sizes": before_the_store("jmp next | ud2 | next: call one") + HELPERS,
    "an immediate after the address": before_the_store(
        "vpshufd $1, table(%rip), %xmm1 | cmpl $1000, table + 4(%rip) | cmpw $1000, table(%rip)"
    ),
    "a table with no symbol": before_the_store("vpshufd $1, 1f(%rip), %xmm1")
    .replace("table:", "1:")
    .replace("table", "1f"),
    "whole functions as atoms": added(APPLE, ".subsections_via_symbols") + HELPERS,
    "pointers and distances": appended(".data | .p2align 3 | at: .quad F | .long table - ."),
    "an address from the GOT": inserted(
        APPLE, "mov _g@GOTPCREL(%rip), %rax", "mov g@GOTPCREL(%rip), %rax"
    ),
}


@pytest.mark.parametrize("name", OTHER_PROGRAMS)
def test_another_build_differs(name):
    assert list(failures(OTHER_PROGRAMS[name])) == ["assemblers"]


@pytest.mark.parametrize("name", SAME)
def test_every_build_is_the_same(name):
    assert failures(SAME[name]) == {}


@pytest.mark.parametrize(
    "condition",
    [
        "#ifdef __AVX512F__",
        "#if __CET__ & 1",
        "#ifdef __ILP32__",
        "#ifndef __PIC__",
        "#ifdef _WIN64",
    ],
)
def test_a_compilers_macros_count_even_for_elf_alone(condition):
    text = before_the_store(f"{condition} | {WRONG} | #endif")
    assert failures(text, ["assemblers"]) == {"contents": "undecided"}


def test_a_difference_is_shown_at_its_instruction():
    text = before_the_store(f".p2align 5 | {either(CLANG, 'mov $1, %eax', 'mov $2, %eax')}")
    (failed,) = (each for each in report(text).verdicts if each.status == "failed")
    assert (failed.location.offset, failed.location.instruction) == (32, "mov $2, %eax")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (f"#ifdef __aarch64__\n{small_files.ADD}#else\n{ADD}#endif\n", "x86-64"),
        (f"#ifdef __x86_64__\n{ADD}#else\nadd x0, x0, x1\n#endif\n", "AArch64"),
        (ADD, None),
        (small_files.ADD, None),
    ],
    ids=["both", "mostly x86-64", "x86-64", "AArch64"],
)
def test_code_for_another_instruction_set_is_said_to_be_left_out(text, note):
    found = report(text, ["assemblers"])
    assert found.passed
    reasons = [each.reason for each in found.whole_file if each.reason]
    assert reasons == ([f"its code for {note} was not checked"] if note else [])
