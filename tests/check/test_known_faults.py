"""Faults that other assembly libraries shipped, each put into a real kernel."""

from dataclasses import replace

import pytest

from check.listing import Listing
from lanesmith.check.driver.run import Check, Request
from lanesmith.check.isa.aarch64.claims import CLAIMS
from lanesmith.check.verdicts import CONGRUENCE, RANGES

KERNEL = "sphincs_f16"
START, END = "hint    #34", "    ret\n"
LOW_BITS = "add     x5, x5, LANESMITH_PAGE_OFFSET(LANESMITH_TABLE)"
ELF, FLE = "#ifdef __ELF__\n", "\n#endif\n"
RELEASED = """
    sub sp, sp, #16
    ldr x9, [sp]
    str xzr, [sp]
    add sp, sp, #16
    sub sp, sp, #16
    ldr x10, [sp]
    add sp, sp, #16
    eor x9, x9, x10
    ldr x10, [x0]
    eor x9, x9, x10
    str x9, [x0]
"""


def first(code):
    return START, f"{START}\n{code}"


def last(code):
    return END, f"{code}\n{END}"


def after_the_end(code):
    return END, f"{END}{code}\n"


FAULTS = {
    "d9 is clobbered": ("callee-saved", *last("movi v9.8b, #0")),
    "d8 and d9 trade places": ("callee-saved", "ldp     d8, d9", "ldp     d9, d8"),
    "x19 is clobbered": ("callee-saved", *first("mov w19, w19")),
    "x29 is clobbered": ("callee-saved", *last("mov x29, sp")),
    "sp is not restored": ("callee-saved", *last("sub sp, sp, #16")),
    "x30 is clobbered": ("callee-saved", *last("add x30, x30, #4")),
    "x18 is written": ("x18", *first("mov w18, #1")),
    "x18 is read": ("x18", *first("add x9, x18, #1")),
    "no landing pad": ("branch-protection", START, ""),
    "a landing pad for jumps only": ("branch-protection", START, "hint #36"),
    "no BTI bit": ("branch-protection", ".long   3, 0", ".long   2, 0"),
    "x30 is signed and never checked": ("callee-saved", *first("hint #25")),
    "x30 is checked with the other key": ("callee-saved", *first("hint #25\nhint #31")),
    "x30 is checked against another sp": (
        "callee-saved",
        *first("hint #25\nsub sp, sp, #16\nhint #29\nadd sp, sp, #16"),
    ),
    "no property note": ("branch-protection", ".note.gnu.property", ".note.other"),
    "no stack note": ("stack-note", ".note.GNU-stack", ".debug_other"),
    "an executable stack": ("stack-note", 'GNU-stack, ""', 'GNU-stack, "x"'),
    "the table is in .text": ("read-only-tables", ".section .rodata", ".text"),
    "a literal pool": ("read-only-tables", *first("ldr x9, =0x123456789abcdef")),
    "the page offset is left out": ("table-addresses", LOW_BITS, ""),
    "the page is another address's": (
        "table-addresses",
        "adrp    x5, LANESMITH_PAGE(LANESMITH_TABLE)",
        "#ifdef __ELF__\nadrp x5, LANESMITH_TABLE + 64\n#endif",
    ),
    "an absolute address": (
        "relocations",
        "LANESMITH_TABLE:",
        ".quad LANESMITH_ENTRY, 0\nLANESMITH_TABLE:",
    ),
    "a table that others can replace": (
        "relocations",
        "LANESMITH_TABLE:",
        ".globl LANESMITH_TABLE\nLANESMITH_TABLE:",
    ),
    "a short reach": ("relocations", *first("#ifdef __ELF__\nadr x9, LANESMITH_TABLE\n#endif")),
    "syntax for ELF only": ("assemblers", *after_the_end(".hidden LANESMITH_ENTRY")),
    "syntax for gas only": ("assemblers", *after_the_end(".mri 0")),
    "a SHA-2 instruction": ("armv8.0", *after_the_end("sha256h q0, q1, v2.4s")),
    "an atomic": ("armv8.0", *after_the_end("ldadd x0, x1, [x2]")),
    "a CRC": ("armv8.0", *after_the_end(".inst 0x1ac24020")),
    "eor3 as a number": ("armv8.0", *after_the_end(".inst 0xce020c20")),
    "no instruction at all": ("armv8.0", *after_the_end(".inst 0xffffffff")),
    "the cycle counter": ("armv8.0", *after_the_end("mrs x0, pmccntr_el0")),
    "a branch on data": ("constant-time", *first("ldr w9, [x1]\ncbz w9, 9f\n9:")),
    "flags from data": ("constant-time", *first("ldr w9, [x1]\ncmp w9, #3\nb.hi 9f\n9:")),
    "an index from data": ("constant-time", *first("ldrb w9, [x1]\nldrb w9, [x4, x9]")),
    "a prefetch by data": ("constant-time", *first("ldr x9, [x1]\nprfm pldl1keep, [x9]")),
    "a read past the end": ("memory", *first("ldrb w9, [x1, #64]")),
    "a read before the start": ("memory", *first("ldurb w9, [x1, #-1]")),
    "a write to an input": ("memory", *first("ldr w9, [x1]\nstr w9, [x1]")),
    "a write below sp": ("memory", *first("stur xzr, [sp, #-8]")),
    "a write to the caller's stack": ("memory", *first("str xzr, [sp]")),
    "no return": ("memory", END, ""),
    "a spill stays": ("stack-wiped", *last("str q0, [sp, #-16]!\nadd sp, sp, #16")),
    "sp rises into the caller's frame": ("memory", *first("add sp, sp, #64\nsub sp, sp, #64")),
    "sp points at a buffer": ("memory", *first("mov x9, sp\nmov sp, x1\nmov sp, x9")),
    "a released slot is trusted": ("equivalence", *last(RELEASED)),
    "the linker patches a nop": (
        "equivalence",
        *first(f"{ELF}.reloc ., R_AARCH64_JUMP26, 9f{FLE}nop\n9:"),
    ),
    "a table that the linker merges": (
        "table-addresses",
        ".section .rodata",
        '.section .rodata.cst16, "aM", %progbits, 16',
    ),
    "a table that is not loaded": (
        "table-addresses",
        ".section .rodata",
        '.section .note.table, ""',
    ),
    "a vector is loaded from another address's page": (
        "table-addresses",
        *first(f"{ELF}adrp x9, LANESMITH_TABLE\nldr q0, [x9, :lo12:LANESMITH_TABLE + 64]{FLE}"),
    ),
    "a weak table": (
        "relocations",
        "LANESMITH_TABLE:",
        f"{ELF}.weak LANESMITH_TABLE\n.hidden LANESMITH_TABLE{FLE}LANESMITH_TABLE:",
    ),
    "a property that is no note": (
        "branch-protection",
        '.note.gnu.property, "a", %note',
        '.note.gnu.property, "a", %progbits',
    ),
    "a semicolon starts a comment on Mach-O": ("assemblers", *first("nop; mov x9, #1")),
    "other code for clang": (
        "assemblers",
        *first("#ifdef __clang__\nmov x18, #0\n#else\nnop\n#endif"),
    ),
    "another table for Mach-O": (
        "assemblers",
        "LANESMITH_TABLE:",
        "#ifdef __APPLE__\n.quad 1, 1\n#else\n.quad 2, 2\n#endif\nLANESMITH_TABLE:",
    ),
    "a hint that may gain a meaning": ("contents", *after_the_end("hint #40")),
    "an output is zeroed first": ("equivalence", *first("str xzr, [x0]")),
}


def failures(listing, old, new, skipped=()):
    assert listing.text.count(old) == 1
    source = replace(listing.source, text=listing.text.replace(old, new))
    report = Check(source, Request(listing.kernel.name, skipped=skipped)).run()
    failed = {verdict.check: verdict for verdict in report.verdicts if verdict.status == "failed"}
    assert report.passed == (not failed)
    return failed


def test_the_kernel_itself_has_no_fault():
    assert failures(Listing(KERNEL), *first("nop")) == {}


def test_no_claim_asks_that_a_saved_return_address_be_signed():
    assert failures(Listing(KERNEL), *first("str x30, [sp, #-16]!\nldr x30, [sp], #16")) == {}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_check_and_no_other(fault):
    check, old, new = FAULTS[fault]
    # Code for ELF alone differs from Mach-O's, which is a fault of its own.
    skipped = ["assemblers"] * ("__ELF__" in new or new == ".text")
    skipped += ["relocations"] * (".reloc" in new)
    # So is a section or a symbol that the checker does not know.
    is_unknown = any(name in new for name in (".note.other", ".note.table", "property,", ".weak"))
    skipped += ["contents", "assemblers"] * is_unknown
    # The other builds take longer than all the rest.
    skipped += ["assemblers"] * (check in ("callee-saved", "constant-time", "memory", "armv8.0"))
    assert list(failures(Listing(KERNEL), old, new, skipped)) == [check]


def test_every_check_has_a_fault():
    of_descriptions = {RANGES, CONGRUENCE}  # See test_arithmetic.py.
    assert {check for check, _, _ in FAULTS.values()} == set(CLAIMS) - of_descriptions


AGAIN = "    subs    x2, x2, #1"
LOOP_FAULTS = {
    "the count passes through 32 bits": (AGAIN, "subs w2, w2, #1"),
    "a count of 2^32 is taken for 0": ("cbz     x2", "cbz w2"),
    "it stops early after 1,000 blocks": (
        AGAIN,
        f"cmp x2, #1000\nmov x9, #1\ncsel x2, x9, x2, eq\n{AGAIN}",
    ),
    "a pointer slips after 1,000 blocks": (
        AGAIN,
        f"cmp x2, #1000\ncset x9, eq\nadd x4, x4, x9\n{AGAIN}",
    ),
    "the state is wrong after 1,000 blocks": (
        AGAIN,
        f"cmp x2, #1000\ncset w9, eq\nldr w10, [x0]\neor w9, w9, w10\nstr w9, [x0]\n{AGAIN}",
    ),
    "it leaves the loop after 1,000 blocks": (AGAIN, f"cmp x2, #1000\nb.eq 2f\n{AGAIN}"),
    "a saved register is lost after 1,000 blocks": (
        AGAIN,
        f"cmp x2, #1000\ncsel x20, xzr, x20, eq\n{AGAIN}",
    ),
    "it reads a block ahead": (AGAIN, f"ldr q0, [x4]\n{AGAIN}"),
    "it reads when the count is 0": ("cbz     x2", "ldr x9, [x1]\ncbz x2"),
}


@pytest.mark.parametrize("fault", LOOP_FAULTS)
def test_a_fault_of_the_loop_is_found(fault):
    checks = {"reads": "memory", "pointer": "memory", "saved": "callee-saved"}
    check = next((checks[word] for word in fault.split() if word in checks), "equivalence")
    assert list(failures(Listing("sha256x4_blocks"), *LOOP_FAULTS[fault], ["assemblers"])) == [
        check
    ]


@pytest.mark.parametrize(("step", "faults"), [(1, []), (2, ["memory"])])
def test_a_count_that_is_spilled(step, faults):
    listing = Listing("sha256x4_blocks")
    listing.lines = listing.text.replace("sp, sp, #64", "sp, sp, #80").splitlines()
    listing.lines.insert(listing.find("cbz")[0], "str x2, [sp, #64]")
    spilled = f"ldr x2, [sp, #64]\nsubs x2, x2, #{step}\nstr x2, [sp, #64]"
    assert list(failures(listing, AGAIN, spilled)) == faults


def test_a_loop_that_counts_another_way_is_proved():
    recount = "sub x2, x2, #1\ncmp x2, #0"
    assert failures(Listing("sha256x4_blocks"), AGAIN, recount) == {}
