import pytest

from support.x86_64 import host
from support.x86_64.snippets import (
    CRASH,
    FLAGS,
    INVALID,
    MEMORY,
    assemble,
    execute,
    random_state,
)

BEFORE = random_state(1, rdi=MEMORY + 3, rax=2**64 - 1)
TEXTS = {
    "add $1, %rax; mov %rsp, (%rdi)": (),
    "vpxor (%rdi), %ymm1, %ymm2": (),
    "vpternlogq $0x96, %zmm30, %zmm31, %zmm17; kxorq %k1, %k2, %k3": ("avx512",),
    "sha256rnds2 %xmm1, %xmm2": ("sha2",),
}


@pytest.mark.parametrize("lacking", ["", "avx512", "avx512,sha2", "avx2"])
def test_the_result_is_the_same_wherever_it_runs(lacking, monkeypatch):
    monkeypatch.setenv(host.LACKS, lacking)
    cases = [(code, BEFORE) for code in assemble(TEXTS)]
    scalar, narrow, wide, _ = states = execute(cases)
    assert [each.on_processor for each in states] == [host.has(*each) for each in TEXTS.values()]
    assert [each._replace(on_processor=False) for each in states] == execute(cases, emulated=True)

    old = BEFORE.registers
    flags = sum(FLAGS[name] for name in ("cf", "pf", "af", "zf"))
    assert scalar.registers == old | {"rax": 0, "rflags": flags}
    assert scalar.memory[3:11] == old["rsp"].to_bytes(8, "little")
    loaded = int.from_bytes(BEFORE.memory[3:35], "little")
    assert narrow.registers == old | {"zmm2": old["zmm1"] % 2**256 ^ loaded}
    mixed = {"zmm17": old["zmm17"] ^ old["zmm30"] ^ old["zmm31"], "k3": old["k1"] ^ old["k2"]}
    assert wide.registers == old | mixed


@pytest.mark.parametrize("emulated", [False, True])
def test_a_fault_ends_only_its_own_case(emulated):
    texts = ["ud2", "nop", "paddd (%rdi), %xmm0", "mov -8(%rdi), %rax", "jmp *%rax", "nop"]
    states = execute([(code, BEFORE) for code in assemble(texts)], emulated=emulated)
    assert [each.fault for each in states] == [INVALID, None, CRASH, CRASH, CRASH, None]


def test_a_wrong_name_in_the_switch_is_refused(monkeypatch):
    monkeypatch.setenv(host.LACKS, "sha-ni")
    with pytest.raises(ValueError, match="avx2,avx512,sha2, not 'sha-ni'"):
        host.extensions()
