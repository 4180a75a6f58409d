"""Small hand-written files that build for ELF and for Mach-O, and what the checker says of them."""

from pathlib import Path

from lanesmith.check.driver.run import Check, Request
from lanesmith.toolchain.assembler import Source

NOTE = """\
.section .note.gnu.property, "a", %note
.p2align 3
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000000, 4, 3, 0
"""
FRAME = f"""\
#ifdef __APPLE__
#define F _f
#define PAGE(label) label@PAGE
#define LOW(label) label@PAGEOFF
#define TABLES .section __TEXT,__const
#else
#define F f
#define PAGE(label) label
#define LOW(label) :lo12:label
#define TABLES .section .rodata
{NOTE}\
.section .note.GNU-stack, "", %progbits
#endif
"""
# void f(uint32_t a[4]) adds a table to a.
ADD = f"""{FRAME}\
.text
.p2align 4
.globl F
F:
hint #34
adrp x1, PAGE(table)
add x1, x1, LOW(table)
ldr q1, [x1]
ldr q0, [x0]
add v0.4s, v0.4s, v1.4s
str q0, [x0]
ret
TABLES
.p2align 4
table:
.long 1, 2, 0, 0
"""
PROTOTYPE = "void f(uint32_t a[4])"


def edited(old, new):
    """`|` stands for a new line."""
    old, new = (each.replace(" | ", "\n") for each in (old, new))
    assert ADD.count(old) == 1
    return ADD.replace(old, new)


def appended(text):
    return ADD + text.replace(" | ", "\n") + "\n"


def before_the_store(text):
    return edited("str q0, [x0]", f"{text} | str q0, [x0]")


def function(code):
    """In place of f's body."""
    return f"{FRAME}.text\n.p2align 4\n.globl F\nF: hint #34\n{code}\nret\n"


def report(text, skipped=(), prototype=PROTOTYPE, path=Path("small.S"), defines=(), **options):
    request = Request(equivalence=False, prototype=prototype, skipped=skipped, **options)
    return Check(Source(text, path, defines=defines), request).run()


def failures(*arguments, **options):
    """By check, whether it is wrong or undecided."""
    verdicts = report(*arguments, **options).verdicts
    return {each.check: each.failure for each in verdicts if each.status == "failed"}
