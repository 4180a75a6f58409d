"""A byte, section, symbol, relocation or note that is not accounted for stops the proof."""

import pytest

from check.isa.x86_64.files import ADD, NOTE, appended, before_the_store, edited
from check.small_files import failures
from lanesmith.check.isa.x86_64.decode import decode

HIDDEN = ".text | hidden: endbr64 | xor %ebx, %ebx | ret"
LOAD = "vpaddd table(%rip), %xmm0, %xmm0"
USED = (
    '.section .note.gnu.property | .long 4, 32, 5 | .asciz "GNU" | .long {}, 4, 1, 0, {}, 4, 1, 0'
)


def code_in(section):
    return edited(".text", f".section {section}")


def table_in(section):
    return edited("TABLES | .p2align", f".section {section} | .p2align")


def dead(code):
    return appended(f".text | {code}")


UNACCOUNTED = {
    "writable code": code_in('.wx, "awx"'),
    "code in a comdat group": code_in('.text.f, "axG", @progbits, f, comdat'),
    "the function is in .init": code_in('.init, "ax"'),
    "code of the large model": code_in('.ltext, "axl"'),
    "a table in .eh_frame": table_in('.eh_frame, "a"'),
    "a table of the large model": table_in('.lrodata, "al"'),
    "an initialiser": appended(f'{HIDDEN} | .section .init_array, "aw" | .quad hidden'),
    "a pointer to unchecked code": appended(f"{HIDDEN} | .data | .quad hidden"),
    "a table of jumps": appended(f"{HIDDEN} | .section .rodata | .long hidden - ."),
    "an address of unchecked code": appended(HIDDEN).replace(LOAD, "lea hidden(%rip), %rax"),
    "thread-local data": appended('.section .tdata, "awT" | .long 1'),
    "a second property note": appended(NOTE.replace("4, 3, 0", "4, 0, 0")),
    "an unknown feature bit": edited("4, 3, 0", "4, 7, 0"),
    "a property that the loader demands": appended(USED.format(0xC0008002, 0xC0010001)),
    "a misaligned property note": edited(".p2align 3", ".p2align 2"),
    "a personality routine": appended(
        f"{HIDDEN} | .cfi_startproc | .cfi_personality 0x1b, hidden | ret | .cfi_endproc"
    ),
    "a function in .rodata": appended(".globl g | .type g, @function | g: .byte 0xc3"),
    "an ifunc": appended(f"{HIDDEN} | .globl hidden | .type hidden, @gnu_indirect_function"),
    "a weak function": edited(".globl F", ".weak F"),
    "a large common symbol": appended(".largecomm g, 8, 8"),
    "a versioned alias": appended(".symver f, memcpy@@GLIBC_2.14"),
    "a label inside an instruction": appended(".globl g | .set g, f + 5"),
    "a jump into an instruction": dead("jmp 1f + 1 | 1: mov $0xc3db31, %eax"),
    "a jump over a prefix": dead("jz 1f + 1 | 1: mov %rax, %rax"),
    "a jump out of the section": dead("jmp . + 100"),
    "an instruction that is cut short": dead(".byte 0xb8, 1"),
    "an unknown instruction": dead("rdtsc"),
}
OTHER_FAULTS = {
    "no landing pad": ("branch-protection", edited("endbr64", "nop")),
    "a landing pad for 32 bits": ("branch-protection", edited("endbr64", "endbr32")),
    "a landing pad that comes late": ("branch-protection", edited("endbr64", "nop | endbr64")),
    "no IBT": ("branch-protection", edited("4, 3, 0", "4, 2, 0")),
    "no SHSTK": ("branch-protection", edited("4, 3, 0", "4, 1, 0")),
    "no property note": ("branch-protection", edited(NOTE, "")),
    "no stack note": ("stack-note", edited(".note.GNU-stack", ".debug_other")),
    "an executable stack": ("stack-note", edited('GNU-stack, ""', 'GNU-stack, "x"')),
    "a table in the code": ("read-only-tables", table_in(".text")),
    "a table written as instructions": ("read-only-tables", dead("mov 1f(%rip), %al | 1: nop")),
    "a pointer to data in the code": ("read-only-tables", dead("lea 1f(%rip), %rax | 1: .byte 6")),
    "an absolute address": ("relocations", dead("mov table, %eax")),
    "an absolute immediate": ("relocations", dead("movabs $table, %rax")),
    "a pointer in constants": ("relocations", appended(".quad f")),
    "a table that others can replace": ("relocations", appended(".globl table")),
}
OBSCURED = {
    "a relocated opcode": f".reloc ., R_X86_64_PC32, table | {'nop | ' * 4}",
    "a relocated immediate": ".reloc . + 1, R_X86_64_PC32, table | mov $0, %eax",
    "a field that is not empty": ".reloc . + 2, R_X86_64_PC32, table | mov 4(%rip), %eax",
    "a wider relocation": ".reloc . + 2, R_X86_64_PC64, table | mov 0(%rip), %eax | nop",
    "two at one place": ".reloc . + 2, R_X86_64_PC32, table | mov table(%rip), %eax",
    "a load through the PLT": ".reloc . + 2, R_X86_64_PLT32, table | mov 0(%rip), %eax",
    "arithmetic on the GOT": "add table@GOTPCREL(%rip), %rax",
    "thread-local data": "mov other@gottpoff(%rip), %rax",
}
ACCOUNTED = {
    "the plain file": ADD,
    "a section for each function": code_in('.text.f, "ax"'),
    "variables": appended(".data | .globl g | .type g, @object | g: .quad f | .bss | .skip 64"),
    "an address from the GOT": before_the_store("mov other@GOTPCREL(%rip), %rax"),
    "what gas says was used": appended(USED.format(0xC0010002, 0xC0010001)),
    "padding of each length": before_the_store(" | ".join(f".nops {n}" for n in range(1, 16))),
}


@pytest.mark.parametrize("name", UNACCOUNTED)
def test_it_stops_the_proof(name):
    assert failures(UNACCOUNTED[name], ["assemblers"])["contents"] == "undecided"


@pytest.mark.parametrize("name", OTHER_FAULTS)
def test_a_file_that_cannot_be_linked_safely_is_wrong(name):
    check, text = OTHER_FAULTS[name]
    assert failures(text, ["assemblers"])[check] == "wrong"


@pytest.mark.parametrize("name", OBSCURED)
def test_an_instruction_that_the_linker_may_change_is_not_run(name):
    found = failures(before_the_store(OBSCURED[name]), ["assemblers"])
    assert (found["relocations"], found["callee-saved"]) == ("undecided", "undecided")


@pytest.mark.parametrize("name", ACCOUNTED)
def test_it_is_accounted_for(name):
    assert failures(ACCOUNTED[name], ["assemblers"]) == {}


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        *(
            ("8b07", f"{prefix}8b07")
            for prefix in ["26", "2e", "36", "3e", "64", "65", "67", "f0", "f2", "f3", "40", "42"]
        ),
        ("668b07", "66668b07"),  # A repeated prefix.
        ("488b07", "66488b07"),  # One that REX.W overrides.
        ("66418b07", "41668b07"),  # A REX that is not last.
        ("f7d0", "44f7d0"),  # REX.R beside an opcode's digit.
        ("50", "4850"),
        ("c3", "66c3"),
        ("7400", "3e7400"),
        ("e900000000", "66e900000000"),
        ("8b0424", "8b0464"),  # A scale with no index.
        ("8b0500000000", "418b0500000000"),  # A base beside rip.
        ("0f1f00", "0f1f08"),
        ("0f94c0", "0f94c8"),
        ("c5fa6fc1", "c5f26fc1"),  # A third register in a move.
        ("c5fa6fc1", "66c5fa6fc1"),
        ("c4e179fec1", "c4e1f9fec1"),  # VEX.W where it is ignored.
        ("c4e179fec1", "c4a179fec1"),  # VEX.X with no index.
        ("c4e278f2c1", "c4e27cf2c1"),  # VEX.L on general registers.
        ("c4e3794cc120", "c4e3794cc121"),  # The spare half of a register's byte.
        ("c5f892c8", "c57892c8"),  # A ninth mask.
        ("62f17d48fec1", "62f97d48fec1"),  # APX gives this bit a meaning,
        ("62f17d48fec1", "62f17948fec1"),  # and this one.
        ("62f17d48fec1", "62f17d58fec1"),  # A broadcast from a register.
        ("62f17d48fec1", "62f17dc8fec1"),  # Zeroing with no mask.
        ("62f17d48fec1", "62f17d68fec1"),  # 1,024 bits.
        ("62f17d48fc07", "62f17d58fc07"),  # A broadcast of bytes.
        ("62f17e496f07", "62f17e416f07"),  # EVEX.V' in a move.
        ("62f17e497f07", "62f17ec97f07"),  # Zeroing in a store.
        ("62f27d4990040f", "62f27d4890040f"),  # A gather with no mask,
        ("62f27d4990040f", "62f27d49900407"),  # and one into its own indices.
    ],
)
def test_a_prefix_or_a_bit_with_no_use_is_refused(code, changed):
    assert decode(bytes.fromhex(code)).is_known
    assert not decode(bytes.fromhex(changed)).is_known


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("62b1fe486f44c801", "vmovdqu64 64(%rax,%r9,8), %zmm0"),
        ("62f1fd58d44001", "vpaddq 8(%rax){1to8}, %zmm0, %zmm0"),
        ("62f27d485a4001", "vbroadcasti32x4 16(%rax), %zmm0"),
        ("62f17d40fe0408", "vpaddd (%rax,%rcx,1), %zmm16, %zmm0"),
        ("62b27d4190448801", "vpgatherdd 4(%rax,%zmm25,4), %zmm0{%k1}"),
    ],
)
def test_compressed_displacements_and_high_registers(code, text):
    assert decode(bytes.fromhex(code)).text() == text
