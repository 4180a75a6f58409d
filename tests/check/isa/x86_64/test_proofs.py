"""Proofs of x86-64 code against its description: generated, by hand, and with a fault put in."""

from dataclasses import replace

import pytest

from c_wrapper.sampling import sample
from check.listing import Listing
from check.random_kernels import assembly, faults, random_kernels, random_options
from lanesmith.algorithms.catalogue import describer
from lanesmith.api import i64x2, kernel, loop, mul_high_doubled, u32x4, view
from lanesmith.api.definition import describe
from lanesmith.check.driver.run import Check, Request
from lanesmith.check.terms import solver
from lanesmith.check.verdicts import Undecided
from support.command import lanesmith
from support.paths import ROOT


@pytest.mark.parametrize("first", range(0, sample(20, 200), 10))
def test_random_kernels_are_proved(first):
    for seed, description in random_kernels(range(40 + first, 50 + first)):
        text = assembly(description, **random_options(seed, "x86_64"))
        assert faults(text, description) == {}, seed


@pytest.mark.parametrize("core", ["zen3", "zen4"])
def test_the_chacha20_example_is_proved(core, tmp_path):
    name = f"{ROOT / 'examples/chacha20/chacha20.py'}:chacha20x4"
    lanesmith("generate", name, "--core", core, "-o", output := tmp_path / "out.S")
    assert (
        "proved to be chacha20x4 (14 proved)"
        in lanesmith("check", output, "--against", name).stdout
    )


@pytest.mark.parametrize(
    "name", sample(["haetae_pointwise_montgomery"], ["haetae_ntt", "mldsa_invntt_tomont"])
)
def test_an_ntt_kernel_is_proved(name):
    description = describer(name)(128)
    assert faults(assembly(description, core="zen3"), description) == {}


def assert_verdicts(definition, code, expected):
    """A fault may well break other claims too."""
    failed = faults(f".globl example; example: {code}; ret\n", describe(definition), "x86_64")
    found = {
        name: "undecided" if isinstance(f, Undecided) else "wrong" for name, f in failed.items()
    }
    assert found.items() >= expected.items() if expected else not found


@kernel("uint32_t *restrict out", "const uint32_t *a", "size_t n", name="example")
def sums(out, a, n):
    total = u32x4(0)
    for i in loop(n):
        total += a[i]
        out[i] = total


PROVED, WRONG, UNWIPED = {}, {"equivalence": "wrong"}, {"stack-wiped": "wrong"}
OUT_OF_BOUNDS = {"memory": "wrong"}
ZERO = "vpxor %xmm0, %xmm0, %xmm0"
STEP = "vpaddd (%rsi), %xmm0, %xmm0; vmovdqu %xmm0, (%rdi); add $16, %rsi; add $16, %rdi"
INDEXED = "vpaddd (%rsi,%rax), %xmm0, %xmm0; vmovdqu %xmm0, (%rdi,%rax); add $16, %rax"
REALIGN = "push %rbp; mov %rsp, %rbp; sub $64, %rsp; and $-64, %rsp"


def counted(body, end="dec %rdx; jnz 1b", before=ZERO, after=""):
    return f"test %rdx, %rdx; jz 2f; {before}; .p2align 4; 1: {body}; {end}; {after}; 2:"


def in_slot(slot, before="", wipe=True, stored=None):
    """The total waits on the stack."""
    clear = f"{ZERO}; vmovdqu %xmm0, {slot}"
    body = f"vmovdqu {slot}, %xmm0; {STEP}; vmovdqu %xmm0, {stored or slot}; {ZERO}"
    after = f"{clear if wipe else ''}; {'leave' if before else ''}"
    return counted(body, before=f"{before}; {clear}", after=after)


LOOPS = {
    "a counter": (PROVED, counted(STEP)),
    "a borrow": (PROVED, counted(STEP, "sub $1, %rdx; jnc 1b", f"{ZERO}; dec %rdx")),
    "an end pointer": (
        PROVED,
        counted(STEP, "cmp %rdx, %rsi; jb 1b", f"{ZERO}; shl $4, %rdx; add %rsi, %rdx"),
    ),
    "an offset": (
        PROVED,
        counted(INDEXED, "cmp %rax, %rdx; jne 1b", f"{ZERO}; shl $4, %rdx; xor %eax, %eax"),
    ),
    "a counter in memory": (
        PROVED,
        counted(STEP, "decq -8(%rsp); jnz 1b", f"{ZERO}; mov %rdx, -8(%rsp)"),
    ),
    "a total in the red zone": (PROVED, in_slot("-40(%rsp)")),
    "a total in a realigned frame": (PROVED, in_slot("16(%rsp)", REALIGN)),
    "one round too many": (OUT_OF_BOUNDS, counted(STEP, "sub $1, %rdx; jnc 1b")),
    "an end that is included": (
        OUT_OF_BOUNDS,
        counted(STEP, "cmp %rdx, %rsi; jbe 1b", f"{ZERO}; shl $4, %rdx; add %rsi, %rdx"),
    ),
    "no test for zero": (OUT_OF_BOUNDS, f"{ZERO}; 1: {STEP}; dec %rdx; jnz 1b"),
    "a total that is never cleared": (WRONG, counted(STEP, before="")),
    "a total that goes to another slot": (WRONG, in_slot("16(%rsp)", REALIGN, stored="20(%rsp)")),
    "a total that stays in the red zone": (UNWIPED, in_slot("-40(%rsp)", wipe=False)),
    "a total that stays in the frame": (UNWIPED, in_slot("16(%rsp)", REALIGN, wipe=False)),
    "a count of 32 bits": ({"equivalence": "undecided"}, counted(STEP, "dec %edx; jnz 1b")),
    "SSE in the second round": (
        {"vzeroupper": "wrong"},
        counted(f"pxor %xmm1, %xmm1; {STEP}; vpxor %ymm2, %ymm2, %ymm2", after="vzeroupper"),
    ),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_by_hand(name):
    expected, code = LOOPS[name]
    assert_verdicts(sums, code, expected)


@kernel("int32_t a[8]", name="example")
def doubled(a):
    a[0] = mul_high_doubled(a[0], a[1])


def test_a_doubled_product_must_saturate():
    text = assembly(describe(doubled), core="zen3")
    assert faults(text, describe(doubled)) == {}
    unsaturated = "\n".join(line for line in text.splitlines() if "vpminsd" not in line)
    assert faults(unsaturated, describe(doubled)).keys() == {"equivalence"}


@pytest.mark.parametrize("count", [1, 32, 63])
def test_a_signed_shift_of_64_bits_needs_no_solver(count, monkeypatch):
    @kernel("int64_t a[4]", name="example")
    def shifted(a):
        a[0] = view(view(a[1], u32x4) + 1, i64x2) >> count

    monkeypatch.setattr(solver, "_attempt", lambda _: pytest.fail("z3 was asked"))
    text = assembly(describe(shifted), core="zen3")
    assert faults(text, describe(shifted)) == {}
    monkeypatch.undo()
    wrong = text.replace(f"${count},", f"${count ^ 2},")
    assert faults(wrong, describe(shifted)).keys() == {"equivalence"}


@kernel("uint32_t a[16]", name="example")
def negated(a):
    for i in range(4):
        a[i] = -a[i]


NEGATE = "vpxor %xmm0, %xmm0, %xmm0; vpsubd (%rdi), %zmm0, %zmm1"
STORE = "vmovdqu32 %zmm1, (%rdi); vzeroupper"
SPILL = "vmovdqu32 %zmm1, -64(%rsp)"
RELEASED = "sub $256, %rsp; vmovdqu32 %zmm1, (%rsp); add $256, %rsp; sub $256, %rsp"


@pytest.mark.parametrize(
    ("expected", "code"),
    [
        (PROVED, f"{NEGATE}; {STORE}"),
        (WRONG, f"pxor %xmm0, %xmm0; vpsubd (%rdi), %zmm0, %zmm1; {STORE}"),
        (WRONG, f"{NEGATE}; vmovdqa %ymm1, %ymm1; {STORE}"),
        (WRONG, f"{NEGATE}; vzeroupper; {STORE}"),
        (PROVED, f"{NEGATE}; vmovdqa32 %zmm1, %zmm17; vzeroall; vmovdqu32 %zmm17, (%rdi)"),
        (WRONG, f"{NEGATE.replace('(%rdi)', '(%rdi){1to16}')}; {STORE}"),
        (PROVED, f"kxnorw %k0, %k0, %k1; {NEGATE}{{%k1}}; {STORE}"),
        (WRONG, f"kxnorb %k0, %k0, %k1; {NEGATE}{{%k1}}{{z}}; {STORE}"),
        (WRONG, f"{NEGATE}; {RELEASED}; vmovdqu32 (%rsp), %zmm1; add $256, %rsp; {STORE}"),
        (PROVED, f"{NEGATE}; {SPILL}; vmovdqu32 %zmm0, -64(%rsp); {STORE}"),
        (UNWIPED, f"{NEGATE}; {SPILL}; vmovdqu %ymm0, -64(%rsp); {STORE}"),
        (UNWIPED, f"{NEGATE}; push (%rdi); pop %rax; {STORE}"),
        (UNWIPED, f"{NEGATE}; cmpl $0, (%rdi); sete -1(%rsp); {STORE}"),
        (
            UNWIPED,  # Only a signal would have overwritten what is copied here.
            (
                f"{NEGATE}; {RELEASED}; mov (%rsp), %rax; mov %rax, 64(%rsp); "
                f"vmovdqu32 %zmm0, (%rsp); add $256, %rsp; {STORE}"
            ),
        ),
    ],
)
def test_upper_bits_masks_and_spills(expected, code):
    assert_verdicts(negated, code, expected)


START, END = "    endbr64\n", "    vzeroupper\n"
KNOWN_FAULTS = {
    "rbx is clobbered": ("callee-saved", START, f"{START}mov %ebx, %ebx\n"),
    "the upper halves stay dirty": ("vzeroupper", END, ""),
    "no landing pad": ("branch-protection", START, ""),
    "the table is in .text": ("read-only-tables", ".section .rodata", ".text"),
    "a table that the linker merges": (
        "table-addresses",
        ".section .rodata",
        '.section .rodata.cst32, "aM", @progbits, 32',
    ),
    "a table that others can replace": (
        "relocations",
        "LANESMITH_TABLE:",
        ".globl LANESMITH_TABLE\nLANESMITH_TABLE:",
    ),
    "an instruction of AVX-512": ("x86-64-v3", END, f"vpxord %xmm16, %xmm16, %xmm16\n{END}"),
    "a branch on data": ("constant-time", START, f"{START}cmpl $0, (%rsi)\nje 9f\n9:\n"),
    "an aligned load": ("memory", START, f"{START}vmovdqa (%rsi), %ymm0\n"),
    "a spill stays": ("stack-wiped", END, f"push (%rdi)\npop %rax\n{END}"),
    "an output is zeroed first": ("equivalence", START, f"{START}movb $0, 255(%rdi)\n"),
}


@pytest.mark.parametrize("name", KNOWN_FAULTS)
def test_a_fault_in_a_real_kernel_fails_its_check(name):
    (check, old, new), listing = KNOWN_FAULTS[name], Listing("sha256x8_words", "zen3")
    assert listing.text.count(old) == 1
    source = replace(listing.source, text=listing.text.replace(old, new))
    report = Check(source, Request(listing.kernel.name, skipped=["assemblers"])).run()
    assert check in [each.check for each in report.verdicts if each.status == "failed"]
