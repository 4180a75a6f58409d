"""The one table of x86-64 instructions: the timing class, reads and writes of each mnemonic.

The tests run every row on a processor. A mnemonic without a row is unknown. Mnemonics are Intel's,
without a size, and a vector row also covers the form that starts with `v`.
"""

import re
from functools import cache
from typing import NamedTuple

from lanesmith.isa.x86_64.operands import CALLER_SAVED, CARRY, FLAGS

UNDECODED = ".byte"  # The mnemonic of bytes that are no instruction.
MOVE = "move"  # In place of a class: a plain load or store if it has a memory operand.


class Row(NamedTuple):
    """`roles` has a letter for each leading operand, destination first; the others are read.

    r: read. w: written. m: read and written. b: like m in the legacy SSE encoding, and like w in
    the others, which name that source apart.
    """

    mnemonics: str  # A regular expression.
    roles: str
    timing_class: str | None  # None for a hint.
    reads: tuple[str, ...] = ()  # This and the next two are not named by an operand.
    writes: tuple[str, ...] = ()
    clobbers: tuple[str, ...] = ()
    loads_alone: bool = False  # From memory it needs no pipe but the load's.


_ALL = (FLAGS, CARRY)
_ON_CARRY, _ON_BOTH, _ON_FLAGS = "(b|ae)", "(be|a)", "(n?[eosp]|[lg]e?)"
_CONDITIONS = ((_ON_CARRY, (CARRY,)), (_ON_BOTH, _ALL), (_ON_FLAGS, (FLAGS,)))

SCALAR = (
    Row("nop|endbr64|prefetch(t[012]|nta|w)", "", None),
    Row("mov|movabs", "w", MOVE),
    Row("movzx|movsx|movsxd", "w", "scalar_alu", loads_alone=True),
    Row("movbe", "w", "scalar_shift"),
    Row("push", "r", MOVE),
    Row("pop", "w", MOVE),
    Row("leave", "", MOVE, reads=("rbp",), writes=("rbp", "rsp")),
    Row("xchg", "mm", "scalar_alu"),
    Row("lea", "w", "scalar_alu"),
    Row("add|sub|and|or|xor|neg", "m", "scalar_alu", writes=_ALL),
    Row("cmp|test", "r", "scalar_alu", writes=_ALL),
    Row("inc|dec", "m", "scalar_alu", writes=(FLAGS,)),
    Row("not", "m", "scalar_alu"),
    Row("cdqe|cwde", "", "scalar_alu", reads=("rax",), writes=("rax",)),
    Row("cdq|cqo", "", "scalar_shift", reads=("rax",), writes=("rdx",)),
    Row("clc|stc", "", "scalar_alu", writes=(CARRY,)),
    Row("shl|sal|shr|sar", "m", "scalar_shift", writes=_ALL),
    Row("rol|ror", "m", "scalar_shift", writes=(CARRY,), clobbers=(FLAGS,)),
    Row("rorx|shlx|shrx|sarx", "w", "scalar_shift"),
    Row("bswap", "m", "scalar_shift"),
    Row("bt", "r", "scalar_shift", writes=(CARRY,), clobbers=(FLAGS,)),
    Row("bt[src]", "m", "scalar_shift", writes=(CARRY,), clobbers=(FLAGS,)),
    Row("andn|blsi|blsr|blsmsk|bzhi|bextr", "w", "scalar_bits", writes=_ALL),
    Row("adc|sbb", "m", "scalar_select", reads=(CARRY,), writes=_ALL),
    Row("adcx", "m", "scalar_select", reads=(CARRY,), writes=(CARRY,)),
    Row("adox", "m", "scalar_select", reads=(FLAGS,), writes=(FLAGS,)),
    *(Row(f"cmov{names}", "m", "scalar_select", reads=flags) for names, flags in _CONDITIONS),
    *(Row(f"set{names}", "w", "scalar_select", reads=flags) for names, flags in _CONDITIONS),
    Row("popcnt|lzcnt|tzcnt", "w", "scalar_complex", writes=_ALL),
    Row("bsf|bsr|shld|shrd", "m", "scalar_complex", writes=_ALL),
    Row("pdep|pext", "w", "scalar_complex"),
    Row("crc32", "m", "scalar_complex"),
    Row("imul", "m", "scalar_multiply", writes=_ALL),
    Row("mul", "r", "scalar_multiply", reads=("rax",), writes=("rax", "rdx", *_ALL)),
    Row("mulx", "ww", "scalar_multiply", reads=("rdx",)),
    Row("i?div", "r", "scalar_divide", ("rax", "rdx"), ("rax", "rdx"), clobbers=_ALL),
    *(Row(f"j{names}", "r", "branch", reads=flags) for names, flags in _CONDITIONS),
    Row("jrcxz", "r", "branch", reads=("rcx",)),
    Row("jmp|ret", "r", "branch"),
    Row("call", "r", "branch", clobbers=CALLER_SAVED),
    Row("kmov[bwdq]", "w", MOVE),
    Row("k(andn?|or|xn?or|not|add|shift[lr])[bwdq]|kunpck(bw|wd|dq)", "w", "mask_alu"),
    Row("k(or)?test[bwdq]", "r", "mask_alu", writes=_ALL),
    Row("vzeroupper", "", "vector_logic"),
    Row("vzeroall", "", "vector_logic", writes=tuple(f"v{n}" for n in range(16))),
    Row("sha256rnds2", "m", "vector_sha2_round", reads=("v0",)),
    Row("sha1rnds4", "m", "vector_sha2_round"),
    Row("sha256msg1|sha1msg[12]|sha1nexte", "m", "vector_sha2_schedule"),
    Row("sha256msg2", "m", "vector_sha2_schedule_end"),
)

_PART = "[if](128|32x[48]|64x[24])"
_COMPARISON = "(n?(eq|lt|le)|un?ord|ord|n?g[et]|true|false)(_[ou]?[qs])?"

VECTOR = (
    Row("mov(dq[au](8|16|32|64)?|[au]p[sd]|ntdqa?|ntp[sd]|[dq])|lddqu", "w", MOVE),
    Row("movs[sd]", "b", MOVE),
    Row("p(add|sub)(u?s[bw]|[bwdq])|p(min|max)[su][bwdq]|pavg[bw]|psign[bwd]", "b", "vector_alu"),
    Row("pcmp(n?(eq|lt|le)|gt)?u?[bwdq]|ptestn?m[bwdq]", "b", "vector_alu"),
    Row("pabs[bwdq]|popcnt[bwdq]|plzcnt[dq]", "w", "vector_alu"),
    Row("p(andn?|x?or)[dq]?|(andn?|x?or)p[sd]", "b", "vector_logic"),
    Row("pblend[dw]|blendp[sd]|pblendm[bwdq]|blendmp[sd]", "b", "vector_logic"),
    Row("pternlog[dq]", "m", "vector_ternary"),
    Row("pblendvb|blendvp[sd]", "b", "vector_select"),
    Row("ps(ll|rl|ra)v?[wdq]", "b", "vector_shift"),
    Row("pro[lr]v?[dq]|psh[lr]d[wdq]", "w", "vector_rotate"),
    Row("psh[lr]dv[wdq]", "m", "vector_rotate"),
    Row("punpck[lh](bw|wd|dq|qdq)|unpck[lh]p[sd]|shufp[sd]|mov(lh|hl)ps", "b", "vector_interleave"),
    Row("pshuf(d|[lh]w)", "w", "vector_interleave"),
    Row("mov(ddup|s[lh]dup)", "w", "vector_interleave", loads_alone=True),
    Row("pshufb|palignr|ps[lr]ldq|pack[su]s(wb|dw)|permilp[sd]|insertps", "b", "vector_permute"),
    Row("pinsr[bwdq]|mov[lh]p[sd]|ph(add|sub)(s?w|d)", "b", "vector_permute"),
    Row("pextr[bwdq]|extractps", "w", "vector_permute"),
    Row("pmov[sz]x(b[wdq]|w[dq]|dq)|pmov(u?s)?(q[bwd]|d[bw]|wb)", "w", "vector_cross_lane"),
    Row(f"perm([bwdq]|p[sd])|perm2[if]128|shuf{_PART}|align[dq]", "w", "vector_cross_lane"),
    Row(f"insert{_PART}|p(compress|expand)[dq]|pbroadcast[bw]", "w", "vector_cross_lane"),
    Row("perm[it]2([bwdq]|p[sd])", "m", "vector_cross_lane"),
    Row(f"extract{_PART}", "w", "vector_cross_lane", loads_alone=True),
    Row(
        f"pbroadcast[dq]|broadcast(s[sd]|{_PART}|[if]32x2)",
        "w",
        "vector_cross_lane",
        loads_alone=True,
    ),
    Row("p?gather[dq]([dq]|p[sd])", "m", "vector_logic"),
    Row("pmaskmov[dq]|maskmovp[sd]", "w", "vector_select"),
    Row("pmovmskb|movmskp[sd]", "w", "vector_transfer"),
    Row("pmov[bwdq]2m|pmovm2[bwdq]", "w", "vector_alu"),
    Row("ptest|testp[sd]|u?comis[sd]", "r", "vector_transfer", writes=_ALL),
    Row("pmul(l[wdq]|hu?w|hrsw|u?dq)|pmadd(wd|ubsw)|psadbw", "b", "vector_multiply"),
    Row("pmadd52[lh]uq|pdp(bus|wss)ds?", "m", "vector_multiply"),
    Row("aes(enc|dec)(last)?|pclmulqdq|gf2p8(mulb|affine(inv)?qb)", "b", "vector_aes"),
    Row("aesimc|aeskeygenassist", "w", "vector_aes"),
    Row(f"(add|sub|min|max|cmp({_COMPARISON})?)[ps][sd]|(addsub|hadd|hsub)p[sd]", "b", "float_alu"),
    Row("cvt(u?si2s[sd]|ss2sd|sd2ss)|(round|rndscale)s[sd]|(rcp|rsqrt)(14)?ss", "b", "float_alu"),
    Row("cvt(t?[ps][sd]2u?(si|[dq]q)|u?[dq]q2p[sd]|p[sdh]2p[sdh])", "w", "float_alu"),
    Row("(round|rndscale)p[sd]|(rcp|rsqrt)(14)?ps", "w", "float_alu"),
    Row("mul[ps][sd]", "b", "float_multiply"),
    Row("fn?m(add|sub|addsub|subadd)(132|213|231)[ps][sd]", "m", "float_multiply_add"),
    Row("div[ps][sd]|sqrts[sd]", "b", "float_divide"),
    Row("sqrtp[sd]", "w", "float_divide"),
)


@cache
def row_of(mnemonic: str) -> Row | None:
    for rows, name in ((SCALAR, mnemonic), (VECTOR, mnemonic.removeprefix("v"))):
        for row in rows:
            if re.fullmatch(row.mnemonics, name):
                return row
    return None
