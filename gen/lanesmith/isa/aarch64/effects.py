"""Which registers a disassembled instruction reads and writes, from one table.

The tests run every row in an emulator. An instruction without a row is marked as unknown.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple

from lanesmith.isa.aarch64.classify import ATOMIC_OPERATION, LOAD, STORE, transferred
from lanesmith.isa.aarch64.operands import Operand, Register

FLAGS, LINK = "nzcv", "x30"

_GENERAL, _VECTOR = ([f"{bank}{number}" for number in range(32)] for bank in "xv")
_EVERY_REGISTER = (*_GENERAL[:31], *_VECTOR, FLAGS)
_CALLER_SAVED = (*_GENERAL[:19], *_VECTOR[:8], *_VECTOR[16:], FLAGS)
_SCALABLE = re.compile(r"\b(?:z(\d+)|za|p\d+)")


class Row(NamedTuple):
    """`roles` has a letter for each leading operand; the other operands are read.

    r: read. w: written. m: read and written. a: the same, as an accumulator, which a core may read
    late. l: an accumulator that is only read.
    """

    mnemonics: str
    roles: str
    reads: tuple[str, ...] = ()  # This and the next are not named by an operand.
    writes: tuple[str, ...] = ()
    clobbers: tuple[str, ...] = ()


TABLE = (
    # Integers. A mnemonic that vectors share is listed once.
    Row("add|sub|neg|and|bic|orr|orn|eor|eon|mvn|mov[nz]?|adrp?|lsl|lsr|asr|ror|extr", "w"),
    Row("[su]xt[bhw]|[su]bf(m|x|iz)|cl[sz]|rbit|rev(16|32|64)?", "w"),
    Row("crc32c?[bhwx]", "wl"),
    Row("mul|mneg|[su](mul[lh]|mnegl|div)", "w"),
    Row("madd|msub|[su]m(add|sub)l|fn?m(add|sub)", "wrrl"),
    Row("movk|bf(m|i|c|xil)", "m"),
    # Flags.
    Row("(add|sub|neg|and|bic)s|fjcvtzs", "w", writes=(FLAGS,)),
    Row("adc|sbc|ngc|cs(el|inc|inv|neg|etm?)|cinc|cinv|cneg|fcsel", "w", reads=(FLAGS,)),
    Row("(adc|sbc|ngc)s", "w", (FLAGS,), (FLAGS,)),
    Row("cmp|cmn|tst|fcmpe?", "", writes=(FLAGS,)),
    Row("ccm[pn]|fccmpe?|cfinv|rmif|setf(8|16)|axflag|xaflag", "", (FLAGS,), (FLAGS,)),
    # Integer vectors.
    Row("addp|addv|abs|cnt|not|movi|mvni|cm(eq|ge|gt|hi|hs|le|lt|tst)|[su](max|min)[pv]?", "w"),
    Row("[su](add|sub)[lw]2?|[su]addl[pv]|[su]abd(l2?)?|[su](r?hadd|hsub|qadd|qsub)", "w"),
    Row("sq(abs|neg)|(trn|zip|uzp)[12]|ext|dup|ins|[su]mov|tbl|u(recpe|rsqrte)", "w"),
    Row("shl|[su]r?shr|[su]?shll2?|[su]xtl2?|[su]q?r?shl|sqshlu", "w"),
    Row("pmul|pmull2?|[su]mull2|sqdmull2?|sqr?dmulh", "w"),
    Row("xtn|[su]qxtn|sqxtun|r?shrn|[su]qr?shrn|sqr?shrun|r?(add|sub)hn", "w"),
    Row("(xtn|[su]qxtn|sqxtun|r?shrn|[su]qr?shrn|sqr?shrun|r?(add|sub)hn)2", "m"),
    Row("bsl|bit|bif|sri|sli|tbx|suqadd|usqadd", "m"),
    Row("[su]r?sra|ml[as]|([su]|sqd)ml[as]l2?|[su]adalp|[su]aba(l2?)?", "a"),
    Row("sqrdml[as]h|([su]|us|su)dot|([su]|us)mmla", "a"),
    # Floating point.
    Row("f(addp?|sub|abd|abs|neg|mov|cm(eq|ge|gt|le|lt)|acg[et]|(max|min)(nm)?[pv]?|cadd)", "w"),
    Row("frint([aimnpxz]|(32|64)[xz])|fcvt([amnpz][su]|l2?|x?n)?|[su]cvtf|bfcvtn?", "w"),
    Row("fn?mul|fmulx|fdiv|fsqrt|frecp[esx]|frsqrt[es]", "w"),
    Row("fcvtx?n2|bfcvtn2", "m"),
    Row("fml[as](l2?)?|fcmla|bf(dot|mmla|mlal[bt])", "a"),
    # Cryptography.
    Row("aesi?mc|sha1h|eor3|rax1|xar|bcax|sm3ss1|sm4ekey", "w"),
    Row("aes[ed]|sha1([cpm]|su[01])|sha(256|512)su[01]|sm3(partw[12]|tt[12][ab])|sm4e", "m"),
    Row("sha(256|512)h2?", "a"),
    # Memory.
    Row("ld(u|t|apu)?rs?[bhw]?|ld(a|la|ap|a?x)r[bh]?|ldra[ab]|ld[1-4]r?", "w"),
    Row("ldn?p|ldpsw|lda?xp", "ww"),
    Row("st(u|t|l|ll|lu)?r[bh]?|stn?p|st[1-4]|prfu?m", ""),
    Row("stl?x(r[bh]?|p)", "w"),
    Row(f"(ld{ATOMIC_OPERATION}|swp)a?l?[bh]?", "rw"),
    Row(f"st{ATOMIC_OPERATION}l?[bh]?", ""),
    Row("casa?l?[bh]?", "m"),
    Row("caspa?l?", "mm"),
    # Pointer authentication. Its hints are no more than `nop` to a core without it.
    Row("(pac|aut)[id]z?[ab]|xpac[id]", "m"),
    Row("pacga", "w"),
    # Control.
    Row("b|br|bra[ab]z?|[ct]bn?z|dmb|dsb|isb|clrex|brk|udf", ""),
    Row(r"bc?\.\w+", "", reads=(FLAGS,)),
    Row("bl|blr|blra[ab]z?", "", writes=(LINK,), clobbers=_CALLER_SAVED),
    Row("ret", ""),
    Row("reta[ab]", "", reads=(LINK, "sp")),
    Row("mrs", "w"),
    Row("msr", ""),
)


@dataclass(frozen=True)
class Effects:
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    moved: tuple[Register, ...]  # Written, loaded or stored: what takes dispatch slots.
    accumulator: str | None = None  # Read late. It is in `reads` only if it is a factor too.
    advances: tuple[str, ...] = ()  # The base that is written back, then any register added to it.
    clobbers: tuple[str, ...] = ()  # Perhaps overwritten, so no chain is followed through it.
    known: bool = True


@cache
def row_of(mnemonic: str) -> Row | None:
    return next((row for row in TABLE if re.fullmatch(row.mnemonics, mnemonic)), None)


def _is_scalable(operands: Sequence[Operand]) -> bool:
    """SVE and SME reuse mnemonics, with other effects."""
    return any(_SCALABLE.search(operand.text) for operand in operands)


def effects_of(mnemonic: str, operands: Sequence[Operand]) -> Effects:
    row = row_of(mnemonic)
    if row is None or _is_scalable(operands):
        return _unknown(operands)
    start = next((i for i, operand in enumerate(operands) if operand.is_address), len(operands))
    data, address = operands[:start], operands[start:]
    uses = list(_uses(row, mnemonic, data))

    def having(roles: str) -> list[Register]:
        return [register for register, role in uses if role in roles]

    # The address comes first, and a destination that is kept last: `early_operand` goes by this.
    reads = _names_in(address[:1]) + _names(having("r") + having("m")) + row.reads
    writes = _names(having("wma")) + row.writes
    if mnemonic == "ret" and not operands:
        reads = (LINK,)
    elif any(operand.text == FLAGS for operand in operands):
        reads, writes = ((FLAGS,), writes) if mnemonic == "mrs" else (reads, (FLAGS,))
    is_transfer = LOAD.fullmatch(mnemonic) or STORE.fullmatch(mnemonic)
    written_back = len(address) > 1 or any(operand.text.endswith("!") for operand in address)
    return Effects(
        reads,
        writes,
        moved=tuple(transferred(mnemonic, operands) if is_transfer else having("wma")),
        accumulator=next(iter(_names(having("al"))), None),
        advances=_names_in(address) if written_back else (),
        clobbers=row.clobbers,
    )


def _uses(row: Row, mnemonic: str, operands: Sequence[Operand]) -> Iterator[tuple[Register, str]]:
    # `orr v0.4s, #1` has no other source.
    in_place = mnemonic in ("orr", "bic") and not any(each.registers for each in operands[1:])
    for operand, role in zip(operands, chain(row.roles, repeat("r")), strict=False):
        for register in operand.registers:
            yield register, "m" if role == "w" and (in_place or register.single_lane) else role


def _unknown(operands: Sequence[Operand]) -> Effects:
    """It may write whatever it names, or anything if it names nothing, as `svc` does."""
    text = ", ".join(operand.text for operand in operands)
    named = _names_in(operands) + tuple(f"v{n}" for n in _SCALABLE.findall(text) if n)
    names_none = not named and not _is_scalable(operands)
    return Effects(
        (), (), (), clobbers=_EVERY_REGISTER if names_none else (*named, FLAGS), known=False
    )


def _names(registers: Iterable[Register]) -> tuple[str, ...]:
    return tuple(register.name for register in registers if register.name != "zr")


def _names_in(operands: Iterable[Operand]) -> tuple[str, ...]:
    return _names(register for operand in operands for register in operand.registers)
