"""How particular forms are priced, and the effects of those that the execution test cannot run."""

import pytest

from lanesmith.isa.decoded import Access, Flow
from lanesmith.isa.x86_64.decoder import X86Decoder
from support.x86_64.snippets import assemble

STEPS = {
    "vpaddd 8(%rdi), %ymm1, %ymm2": "vector_load vector_alu",
    "vpaddd 8(%rdi){1to16}, %zmm1, %zmm2": "vector_load vector_alu_512",
    "vmovdqu64 %zmm1, (%rdi)": "vector_store_512",
    "vmovdqu64 (%rdi), %zmm1{%k1}": "vector_load_512 vector_logic_512",
    "vpbroadcastd (%rdi), %ymm1": "vector_load",
    "vpbroadcastd %eax, %zmm1": "vector_transfer vector_cross_lane_512",
    "vextracti128 $1, %ymm1, (%rdi)": "vector_store",
    "vpextrq $1, %xmm1, %rax": "vector_permute vector_transfer",
    "vpcmpd $1, %zmm1, %zmm2, %k1": "mask_compare_512",
    "kmovw %eax, %k1": "vector_transfer",
    "xor %rax, (%rdi)": "scalar_load scalar_alu scalar_store",
    "movzbl (%rdi), %eax": "scalar_load",
    "lea 8(%rdi), %rax": "scalar_alu",
}
EFFECTS = {
    "push %rbx": ("rsp rbx", ""),
    "pop %rbx": ("rsp", "rbx"),
    "leave": ("rbp", "rbp rsp"),
    "div %rcx": ("rcx rax rdx", "rax rdx"),
    "vpgatherdd %ymm2, (%rdi, %ymm3), %ymm1": ("rdi v3 v1 v2", "v1 v2"),
    "vpxord %zmm2, %zmm2, %zmm1{%k1}": ("k1 v2 v1", "v1"),
    "vzeroupper": ("", ""),
}


def decoded(*texts):
    return [X86Decoder().decode(code, 0) for code in assemble(texts)]


def test_steps():
    found = [" ".join(step.timing_class for step in each.steps) for each in decoded(*STEPS)]
    assert dict(zip(STEPS, found, strict=True)) == STEPS


def test_effects():
    found = [(" ".join(e.effects.reads), " ".join(e.effects.writes)) for e in decoded(*EFFECTS)]
    assert dict(zip(EFFECTS, found, strict=True)) == EFFECTS


def test_a_compressed_displacement_is_scaled():
    whole, broadcast = decoded("vmovdqa64 %zmm1, -128(%rsp)", "vpxorq 16(%rdi){1to8}, %zmm1, %zmm1")
    assert whole.access == Access("rsp", -128, 64, stores=True)
    assert broadcast.access == Access("rdi", 16, 8, loads=True)


def test_prefixes_do_not_hide_a_branch():
    flows = [each.flow for each in decoded("rep ret", "notrack jmp *%rax", "call *8(%rdi)", "ud2")]
    assert flows == [Flow.STOP, Flow.INDIRECT, Flow.CALL, Flow.STOP]


@pytest.mark.parametrize(
    "text", ["rep movsq", "movsl", "paddd %mm0, %mm1", "lock xadd %eax, (%rdi)", "cpuid", "fld1"]
)
def test_what_is_not_priced_says_so(text):
    (instruction,) = decoded(text)
    assert (instruction.steps, instruction.effects.known) == (None, False)
