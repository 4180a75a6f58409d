"""A section, symbol, reference or hint that the checker has not accounted for stops the proof."""

from pathlib import Path

import pytest

from check.small_files import ADD, NOTE, appended, before_the_store, edited, failures, report
from lanesmith.check.driver.run import Check, Request
from lanesmith.check.isa.aarch64.attributes import spelled_out
from lanesmith.check.isa.aarch64.program import Program
from lanesmith.toolchain.assembler import Source, assemble, read_source
from support import tools

ELF_ONLY = ("assemblers", "armv8.0")
HIDDEN = ".text | hidden: hint #34 | mov x19, #0 | ret"
FEATURES = ".aeabi_subsection aeabi_feature_and_bits, optional, uleb128"


def code_in(section):
    return edited(".text", f".section {section}")


def table_in(section):
    return edited("TABLES | .p2align", f".section {section} | .p2align")


UNACCOUNTED = {
    "writable code": code_in('.wx, "awx", %progbits'),
    "code in a comdat group": code_in('.text.f, "axG", %progbits, f, comdat'),
    "code in a link-once section": code_in('.gnu.linkonce.t.f, "ax", %progbits'),
    "code that the linker merges": code_in('.text.f, "axM", %progbits, 4'),
    "code that the linker leaves out": code_in('.text.f, "axe", %progbits'),
    "the function is in .init": code_in('.init, "ax", %progbits'),
    "a table in a comdat group": table_in('.rodata.t, "aG", %progbits, t, comdat'),
    "a table in a link-once section": table_in('.gnu.linkonce.r.t, "a", %progbits'),
    "a table in .eh_frame": table_in('.eh_frame, "a", %progbits'),
    "a table in .interp": table_in('.interp, "a", %progbits'),
    **{
        f"code in {name}": appended(f'.section {name}, "ax", %progbits | mov x19, #0')
        for name in (".init", ".fini", ".plt")
    },
    **{
        f"a pointer in {name}": appended(f'{HIDDEN} | .section {name}, "aw" | .quad hidden')
        for name in (".init_array", ".fini_array.5", ".preinit_array", ".ctors", ".data")
    },
    "an initialiser under another name": appended('.section .data.x, "aw", %init_array | .quad f'),
    "thread-local data": appended('.section .tdata, "awT", %progbits | .long 1'),
    "a library to link": appended('.section .deplibs, "MS", %0x6fff4c04, 1 | .asciz "m"'),
    "a note about the stack's splitting": appended('.section .note.GNU-split-stack, ""'),
    "a second property note": appended(NOTE.replace("4, 3, 0", "4, 0, 0")),
    "an unknown feature bit": edited("4, 3, 0", "4, 0x83, 0"),
    "a misaligned property note": edited(".p2align 3", ".p2align 2"),
    "a note that the linker patches": edited(
        ".long 0xc0000000, 4, 3, 0",
        ".long 0xc0000000, 4 | .reloc ., R_AARCH64_PREL32, table | .long 3, 0",
    ),
    "a personality routine": appended(
        f"{HIDDEN} | .cfi_startproc | .cfi_personality 0x1b, hidden | ret | .cfi_endproc"
    ),
    "a function in .rodata": appended(".globl g | .type g, %function | g: .long 0xd65f03c0"),
    "a global label in .rodata": appended(".globl g | g: .long 0xd65f03c0"),
    "instructions in .data": appended(".data | mov x19, #0"),
    "a global label after the code": appended(".text | .globl g | g:"),
    "a global label inside an instruction": appended(".globl g | .set g, f + 2"),
    "an ifunc": appended(f"{HIDDEN} | .globl hidden | .type hidden, %gnu_indirect_function"),
    "a local ifunc": appended(f"{HIDDEN} | .type hidden, %gnu_indirect_function"),
    "a weak function": edited(".globl F", ".weak F"),
    "a unique symbol": appended(".globl g | .type g, %gnu_unique_object | g: .long 0"),
    "a common symbol": appended(".comm g, 8, 8"),
    "an absolute symbol": appended(".globl g | .set g, 0x1000"),
    "an unused undefined symbol": appended(".globl elsewhere"),
    "a versioned alias": appended(".symver f, memcpy@@GLIBC_2.17"),
    "an alias that the loader runs": appended(".globl _init | .set _init, f"),
    "another calling convention": appended(".variant_pcs f"),
    "an address of unchecked code": appended(HIDDEN).replace("str q0,", "adr x1, hidden\nstr x1,"),
    "a table written as instructions": before_the_store(
        "adr x1, 1f | ldr s0, [x1] | b 2f | 1: .inst 0xd503201f | 2:"
    ),
    "hint #40": before_the_store("mov x16, #1 | hint #40 | cbnz x16, 1f | mov x19, #0 | 1:"),
    **{f"hint #{n}": before_the_store(f"hint #{n}") for n in (3, 12, 39, 127)},
}
ACCOUNTED = {
    "the plain file": ADD,
    "a section for each function": code_in('.text.f, "ax", %progbits'),
    "a hidden function": appended(".hidden f"),
    "an alias": appended(".globl g | .set g, f"),
    "variables": appended(".data | .globl g | .type g, %object | g: .quad f | .bss | .skip 64"),
    "a constant of the assembler": appended(".set rounds, 4"),
    "hints that change nothing": before_the_store("nop | yield | hint #20 | hint #36"),
}


@pytest.mark.parametrize("name", UNACCOUNTED)
def test_it_stops_the_proof(name):
    assert failures(UNACCOUNTED[name], ELF_ONLY)["contents"] == "undecided"


@pytest.mark.parametrize("name", ACCOUNTED)
def test_it_is_accounted_for(name):
    assert failures(ACCOUNTED[name], ELF_ONLY) == {}


def test_an_unknown_hint_is_not_run_even_if_contents_is_waived():
    assert failures(UNACCOUNTED["hint #40"], (*ELF_ONLY, "contents")) == {
        "callee-saved": "undecided"
    }


def test_the_report_names_the_functions_that_were_left_out():
    found = report(appended(f"{HIDDEN} | .globl hidden"), ELF_ONLY, symbols=["f"])
    assert [each.reason for each in found.whole_file if each.reason] == ["--symbol left out hidden"]


@pytest.mark.parametrize(
    ("note", "attributes", "faults"),
    [
        (NOTE, ("0, 1 // Tag_Feature_BTI", "1, 1", "2, 1"), []),
        ("", ("Tag_Feature_BTI, 1", "Tag_Feature_PAC, 0"), []),
        ("", ("0, 0", "1, 1"), ["branch-protection"]),
        (NOTE, ("0, 0", "1, 1"), ["branch-protection"]),
        (NOTE.replace("4, 3, 0", "4, 2, 0"), ("0, 1",), ["branch-protection"]),
    ],
    ids=["both", "attributes alone", "no BTI", "against the note", "against the attributes"],
)
def test_build_attributes_are_read_whatever_the_assemblers_age(note, attributes, faults):
    lines = [FEATURES, *(f"\t.aeabi_attribute\t{each}" for each in attributes)]
    assert list(failures("\n".join([*lines, ADD.replace(NOTE, note)]), ELF_ONLY)) == faults


TABLE_LOOKUP = """
static const unsigned table[8] = {1, 2, 3, 5, 7, 11, 13, 19};
unsigned calls;
static __attribute__((noinline)) unsigned square(unsigned x) { return x * x + 7; }
void f(unsigned *a, unsigned char n, short step, _Bool twice, int shift) {
    for (unsigned char i = 0; i < n; i++)
        a[i * step] += square(table[i & 7]) << (twice ? 2 : 1);
    if ((1ul << shift) & 0x1234)
        a[shift] = n;
    calls++;
}
"""


@pytest.mark.parametrize(
    "compiler",
    [(tools.AARCH64_GCC,), ("clang", "--target=aarch64-linux-gnu")],
    ids=["gcc", "clang"],
)
@pytest.mark.parametrize("options", ["-O0", "-O2 -g3 -ffunction-sections -fdata-sections"])
def test_a_compilers_output_passes(compiler, options, tmp_path):
    (tmp_path / "f.c").write_text(TABLE_LOOKUP)
    flags = [*options.split(), "-fPIC", "-mbranch-protection=standard"]
    tools.run(*compiler, *flags, "-S", "f.c", cwd=tmp_path)
    prototype = "void f(unsigned *a, unsigned char n, short step, _Bool twice, int shift)"
    request = Request(equivalence=False, prototype=prototype, skipped=["assemblers"])
    found = Check(read_source(tmp_path / "f.s"), request).run()
    assert [each for each in found.verdicts if each.status in ("failed", "not reached")] == []


CLANG_22 = Path(__file__).with_name("clang22.s")


@pytest.mark.parametrize(
    ("old", "new", "faults"),
    [
        ("", "", []),
        ("0, 1\t// Tag_Feature_BTI", "0, 0", ["branch-protection"]),
        ("\thint\t#29\n", "", ["callee-saved"]),
    ],
    ids=["as it is", "no BTI attribute", "no authentication"],
)
def test_clang_22s_branch_protection_is_read(old, new, faults):
    text = CLANG_22.read_text().replace(old, new)
    assert list(failures(text, ["assemblers"], path=CLANG_22)) == faults


def test_build_attributes_are_spelled_as_clang_22_assembles_them():
    text = spelled_out(CLANG_22.read_text())
    sections = Program(assemble(Source(text, CLANG_22))).sections.values()
    (found,) = (each.contents for each in sections if each.name == ".ARM.attributes")
    assert found == b"A#\0\0\0aeabi_feature_and_bits\0\1\0\0\1\1\1\2\1"
