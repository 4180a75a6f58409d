"""Small x86-64 files that build for ELF and for Mach-O. In their edits, ` | ` is a new line."""

NOTE = """\
.section .note.gnu.property, "a", %note
.p2align 3
.long 4, 16, 5
.asciz "GNU"
.long 0xc0000002, 4, 3, 0
"""
START = f"""\
#ifdef __APPLE__
#define F _f
#define TABLES .section __TEXT,__const
#else
#define F f
#define TABLES .section .rodata
{NOTE}\
.section .note.GNU-stack, "", %progbits
#endif
.text
.p2align 4
.globl F
F:
endbr64
"""
STORE = "vmovdqu %xmm0, (%rdi)"
# void f(uint32_t a[4]) adds a table to a.
ADD = f"""{START}\
vmovdqu (%rdi), %xmm0
vpaddd table(%rip), %xmm0, %xmm0
{STORE}
ret
TABLES
.p2align 4
table:
.long 1, 2, 0, 0
"""


def lines(text):
    return text.replace(" | ", "\n")


def edited(old, new):
    assert ADD.count(lines(old)) == 1
    return ADD.replace(lines(old), lines(new))


def appended(text):
    return lines(f"{ADD}{text}\n")


def before_the_store(text):
    return edited(STORE, f"{text} | {STORE}")


def function(code):
    """In place of f's body."""
    return lines(f"{START}{code}\nret\n")
