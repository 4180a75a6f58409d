"""Each rule of the x86-64 simulation, on a loop that shows it alone."""

from dataclasses import replace
from pathlib import Path

import pytest

from lanesmith.analysis.analyze import analyze
from lanesmith.cores import load_core
from lanesmith.toolchain.assembler import Source


def function(text, core):
    core = load_core(core) if isinstance(core, str) else core
    (found,) = analyze(Source(f"f: {text}; ret", Path("f.s"), target="x86_64"), core, None)
    return found


def iteration(body, core):
    return function(f"1: {body}; dec %rsi; jnz 1b", core).loops[0].iteration


def spread(text, count=12):
    return ";".join(text.replace("@", str(1 + n % 12)) for n in range(count))


def limited(name, **limits):
    core = load_core(name)
    return replace(core, simulation=replace(core.simulation, **limits))


@pytest.mark.parametrize(
    ("body", "cycles"),
    [
        ("vpaddd %ymm0, %ymm1, %ymm1;" * 4, {"zen3": 4, "zen4": 4, "zen5": 8, "skylake-x": 4}),
        (spread("vpaddd %ymm0, %ymm0, %ymm@", 48), {"zen4": 12, "zen5": 12, "skylake-x": 16}),
        (spread("vpaddd %zmm0, %zmm0, %zmm@", 48), {"zen4": 24, "zen5": 12, "skylake-x": 24}),
        (spread("vprolq $1, %zmm0, %zmm@"), {"zen4": 12, "zen5": 6, "skylake-x": 12}),
        (spread("sha256rnds2 %xmm13, %xmm@"), {"zen3": 12, "zen5": 24}),
        # The sum waits for the register alone, and not for the load.
        ("vpaddd (%rdi), %ymm1, %ymm1;" * 4, {"zen3": 4, "zen5": 8}),
        ("vmovdqa %ymm1, 32(%rdi); lea 8(%rdi), %rax; vmovdqa 24(%rax), %ymm1", {"zen5": 9}),
        ("vmovq %xmm1, (%rdi); vmovdqa (%rdi), %xmm1", {"zen5": 16}),
        ("push %rax; pop %rbx; imul %rbx, %rax", {"zen5": 3, "skylake-x": 9}),
    ],
)
def test_cycles_of_an_iteration(body, cycles):
    found = {core: iteration(body, core).board_estimate for core in cycles}
    assert found == pytest.approx(cycles, rel=0.04)


def test_a_store_through_another_pointer_or_behind_a_moving_one_holds_nothing_up():
    for body in ("vmovdqa (%rdx), %ymm1", "add $32, %rdi; vmovdqa (%rdi), %ymm1"):
        assert iteration(f"vmovdqa %ymm1, (%rdi); {body}", "zen5").board_estimate < 2


def test_swapped_pointers_are_followed():
    body = "vmovdqa (%rdi), %ymm1; vmovdqa %ymm1, (%rdx); xchg %rdi, %rdx"
    assert iteration(body, "zen5").board_estimate == pytest.approx(9, rel=0.02)


def test_calls_overlap_unless_one_reads_what_the_last_wrote():
    chain = "vmovdqa (%rdi), %ymm1;" + "vpmulld %ymm1, %ymm1, %ymm1;" * 10
    apart, in_place = (
        function(f"{chain} vmovdqa %ymm1, ({to})", "zen5").call for to in ("%rsi", "%rdi")
    )
    assert apart.board_estimate < 10 < apart.critical_path <= apart.simulated_alone
    assert in_place.board_estimate == pytest.approx(8 + 10 * 3 + 1, rel=0.02)


def test_a_full_scheduler_ends_the_overlap():
    body = "vpxor %xmm1, %xmm1, %xmm1;" + "vpmulld %ymm2, %ymm1, %ymm1;" * 120
    unlimited = iteration(body, limited("zen5", schedulers=())).board_estimate
    assert unlimited * 1.1 < iteration(body, "zen5").board_estimate < 3 * 120


def test_code_beyond_the_operation_cache_waits_for_its_bytes():
    body = spread("vpternlogd $1, %ymm0, %ymm0, %ymm@", 96)
    cached, decoded = (iteration(body, limited("skylake-x", operation_cache=n)) for n in (99, 90))
    assert cached.board_estimate == pytest.approx(96 / 3, rel=0.04)
    assert decoded.board_estimate == pytest.approx(96 * 7 / 16, rel=0.04)


def test_a_fused_pair_takes_one_slot_and_a_copy_no_pipe():
    figures = iteration("vmovdqa %ymm1, %ymm2; xor %eax, %eax", "zen3")
    assert (figures.instructions, figures.slots) == (4, 3)
    assert sum(figures.pipe_load.values()) == 1


@pytest.mark.parametrize(
    ("code", "instructions"),
    [
        ("mov $5, %ecx; 1: nop; dec %ecx; jnz 1b", 1 + 5 * 3),
        ("xor %eax, %eax; 1: add $2, %rax; cmp $24, %rax; jne 1b", 1 + 12 * 3),
        ("movq $3, 8(%rsp); 1: mov %rax, (%rsp); subq $1, 8(%rsp); jnz 1b", 1 + 3 * 3),
        ("mov $5, %ecx; 1: add $1, %ecx; cmp $3, %ecx; jne 1b", None),
        ("mov $5, %ecx; 1: dec %ecx; rol $1, %rax; jnz 1b", None),
        ("movq $3, 8(%rsp); 1: vmovdqu %ymm0, (%rsp); subq $1, 8(%rsp); jnz 1b", None),
    ],
)
def test_loops_of_fixed_count(code, instructions):
    whole = function(code, "zen3").whole_call
    assert (whole and whole.instructions - 1) == instructions
