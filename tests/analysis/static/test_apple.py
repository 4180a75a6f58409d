"""Assembly that only Apple's assembler takes."""

import shutil
from pathlib import Path

import pytest

from lanesmith.analysis.analyze import analyze, choose
from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import Source, assemble, read_source
from support.tools import run

PROGRAM = """
extern unsigned other(unsigned);
static const unsigned table[8] = {1, 5, 7, 99, 1234, 55, 66, 77};
const char *text = "a ; b // LLVM-MCA-BEGIN";
static __attribute__((noinline)) unsigned look_up(unsigned x) { return table[x & 7] * x; }
double total(const float *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) {
        __asm volatile("# LLVM-MCA-BEGIN term");
        sum += x[i] * 1.2345;
        __asm volatile("# LLVM-MCA-END");
    }
    return sum;
}
unsigned pick(int n, unsigned d) {
    switch (n) {
    case 0: return other(3);
    case 1: return d / other(1);
    case 2: return look_up(d);
    case 3: return d * 9;
    case 4: return d ^ 77;
    default: return 0;
    }
}
"""
BY_HAND = """\
    .section __TEXT,__text,regular,pure_instructions
    .globl _scale                   ; -- Begin function scale
_scale:
    adrp x8, lCPI0_0@PAGE
    ldr q2, [x8, lCPI0_0@PAGEOFF]
LBB0_1:                             ; ret
    usra.4s v1, v0, #3
    eor.16b v0, v1, v2
    subs x1, x1, #1
    b.ne LBB0_1
    b _finish
    .data_region jt32
    .long 0xd503201f, 0xd503201f
    .end_data_region
_finish:
    ret
    .section __TEXT,__literal16,16byte_literals
lCPI0_0:
    .quad 1, 2
.subsections_via_symbols
"""


def test_functions_loops_tail_calls_and_tables(a72):
    scale, finish = analyze(Source(BY_HAND, Path("a.s")), a72, None)
    assert (scale.symbol, scale.call.instructions, scale.calls_not_followed) == ("_scale", 7, 1)
    assert (scale.instructions_off_path, finish.symbol) == (0, "_finish")
    (loop,) = scale.loops
    assert [kind.mnemonic for kind in loop.iteration.mix] == ["usra", "eor", "subs", "b.ne"]
    assert (loop.offset, loop.iteration.critical_path) == (8, 4 + 3)


def test_a_symbol_may_be_given_as_c_spells_it(reports):
    assert reports(BY_HAND, "scale")["scale"].call.instructions == 7


@pytest.mark.parametrize("options", [("-O0", "-g"), ("-O2",)])
def test_clangs_output_is_priced_whole(a72, tmp_path, options):
    (tmp_path / "a.c").write_text(PROGRAM)
    run("clang", "--target=arm64-apple-macos12", *options, "-S", "a.c", cwd=tmp_path)
    source = read_source(tmp_path / "a.s")
    functions = {each.symbol: each for each in analyze(source, a72, None)}
    loops = {name: len(each.loops) for name, each in functions.items()}
    assert loops == {"_total": 1, "_pick": 0, "_look_up": 0}
    assert not any(each.call.unpriced for each in functions.values())
    (region,) = choose(source, a72, ()).marked.regions
    assert region.name == "term"
    assert "fcvt" in [each.mnemonic for each in region.code_path().instructions]


def test_a_typing_error_is_not_lost_among_the_directives(reports):
    with pytest.raises(LanesmithError, match=r"AArch64:\ntest\.S:8:\d+: error: [^\n]*$"):
        reports(BY_HAND.replace("eor.16b", "xor.16b"))


def test_what_needs_elf_says_so():
    with pytest.raises(LanesmithError, match="only `analyze` and `report` read"):
        assemble(Source(BY_HAND, Path("a.s")))


def test_without_clang_it_is_asked_for(reports, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: name != "clang" and which(name))
    with pytest.raises(LanesmithError, match="Apple's syntax, which needs clang"):
        reports(BY_HAND)
