"""Sorts the instructions whose effects are known into a core's classes."""

import re
from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

from lanesmith.isa.aarch64.operands import VECTOR_BYTES, Operand, Register


class Step(NamedTuple):
    """One stage of an instruction. Its stages run one after another."""

    timing_class: str
    repeats: int = 1
    half_width: bool = False  # It holds its pipe for half the class's occupancy, rounded up.


LOAD = re.compile(
    r"ld(u|t|apu)?rs?[bhw]?|ldn?p|ldpsw|lda?x[rp][bh]?|ld(a|la|ap)r[bh]?|ldra[ab]|ld[1-4]r?"
)
STORE = re.compile(r"st(u|t|l|ll|lu)?r[bh]?|stn?p|stl?x[rp][bh]?|st[1-4]")
BRANCH = re.compile(r"b|bc?\.\w+|bl|bl?r(a[ab]z?)?|ret(a[ab])?|[ct]bn?z")
ATOMIC_OPERATION = "(add|clr|eor|set|[su]max|[su]min)"
ATOMIC = re.compile(rf"((ld|st){ATOMIC_OPERATION}|swp|casp?)a?l?[bh]?")

_SCALAR = {
    "scalar_alu": "(add|sub|adc|sbc|neg|ngc|and|bic)s?|adrp?|orr|orn|eor|eon|mvn|mov[knz]?|cmp|cmn"
    "|tst|ccm[pn]|cs(el|inc|inv|neg|etm?)|cinc|cinv|cneg|lsl|lsr|asr|ror|[su]xt[bhw]"
    "|[su]bf(m|x|iz)|cl[sz]|rbit|rev(16|32)?|cfinv|rmif|setf(8|16)|axflag|xaflag",
    "scalar_complex": "bf(m|i|c|xil)|extr|crc32c?[bhwx]",
    "scalar_multiply": "mul|madd|msub|mneg|[su](mul[lh]|maddl|msubl|mnegl)",
    "scalar_divide": "[su]div",
    "scalar_atomic": ATOMIC.pattern,
    "scalar_authenticate": "(pac|aut)[id]z?[ab]|xpac[id]|pacga",
}
_VECTOR = {
    "vector_alu": "add|sub|addp|and|bic|orr|orn|eor|mvni?|not|movi?|neg|abs|cl[sz]|cnt|rbit"
    "|cm(eq|ge|gt|hi|hs|le|lt|tst)|[su](max|min)p?|[su](add|sub)[lw]2?|[su]addlp|[su]abd(l2?)?"
    "|[su](r?hadd|hsub|qadd|qsub)|suqadd|usqadd|sq(abs|neg)|r?(add|sub)hn2?",
    "vector_permute": "(trn|zip|uzp)[12]|rev(16|32|64)|ext|dup|ins|[su]mov|xtn2?|tb[lx]",
    "vector_shift": "shl|[su]shr|[su]?shll2?|[su]xtl2?|shrn2?",
    "vector_shift_accumulate": "[su]r?sra",
    "vector_shift_insert": "sri|sli",
    "vector_shift_complex": "[su]q?r?shl|sqshlu|[su]rshr|rshrn2?|[su]qr?shru?n2?|[su]qxtu?n2?",
    "vector_select": "bsl|bit|bif",
    "vector_multiply": "p?mul|ml[as]|sqr?dmulh",
    "vector_multiply_long": "([su]|sqd)(mull|mlal|mlsl)2?|pmull2?",
    "vector_multiply_round": "sqrdml[as]h",
    "vector_dot": "[su]dot",
    "vector_matrix": "(us|su)dot|([su]|us)mmla",
    "vector_reduce": "addv|[su](addl|max|min)v|[su]adalp|[su]aba(l2?)?",
    "vector_crypto": "aes(e|d|i?mc)|sha1([chpm]|su[01])",
    "vector_sha2_round": "sha256h2?",
    "vector_sha2_schedule": "sha256su[01]",
    "vector_sha3": "eor3|rax1|xar|bcax",
    "vector_sha512_round": "sha512h2?",
    "vector_sha512_schedule": "sha512su[01]",
    "vector_sm": "sm3(ss1|partw[12]|tt[12][ab])|sm4e(key)?",
    "float_alu": "f(addp?|sub|abd|abs|neg|mov|csel|c?cmpe?|cm(eq|ge|gt|le|lt)|acg[et])"
    "|f(max|min)(nm)?[pv]?|frint[aimnpxz]|fcvt([amnpz][su]|(l|x?n)2?)?|[su]cvtf"
    "|[fu](recpe|rsqrte)|frecpx|frint(32|64)[xz]|fjcvtzs",
    "float_multiply": "fn?mul|fmulx",
    "float_multiply_add": "fn?m(add|sub)|fml[as]|frecps|frsqrts",
    "float_multiply_long": "fml[as]l2?",
    "float_complex": "fcadd|fcmla",
    "float_bfloat": "bf(dot|mmla|mlal[bt]|cvt(n2?)?)",
    "float_divide": "fdiv|fsqrt",
}
_SHIFTED = {
    "scalar_shifted_logic": "and|bic|orr|orn|eor|eon|mvn",
    "scalar_complex": "(add|sub|neg)s?|ands|bics|cmp|cmn|tst",
}
_SHIFT = re.compile(r"lsl|lsr|asr|ror|[su]xt[bhwx]")
_SHORT_SHIFT = re.compile(r"lsl #[0-4]")
_INTERLEAVING = re.compile(r"(ld|st)([2-4]|[1-4]r)")


def classify(mnemonic: str, operands: Sequence[Operand]) -> tuple[Step, ...] | None:
    """The stages of an instruction, or None if it belongs to no class."""
    if BRANCH.fullmatch(mnemonic):
        return (Step("branch"),)
    if mnemonic in ("prfm", "prfum"):
        return (Step("scalar_load"),)
    if LOAD.fullmatch(mnemonic) or STORE.fullmatch(mnemonic):
        return _memory_steps(mnemonic, transferred(mnemonic, operands))
    registers = [register for operand in operands for register in operand.registers]
    if any(register.is_vector for register in registers):
        return _vector_steps(mnemonic, operands, registers)
    return _scalar_steps(mnemonic, operands)


def transferred(mnemonic: str, operands: Sequence[Operand]) -> list[Register]:
    """The registers that a load fills or a store empties."""
    registers: list[Register] = []
    for operand in operands[1:] if mnemonic.startswith(("stx", "stlx")) else operands:
        if operand.is_address:
            break
        registers += operand.registers
    return registers


def _class_of(mnemonic: str, table: Mapping[str, str]) -> str | None:
    return next((name for name, names in table.items() if re.fullmatch(names, mnemonic)), None)


def _scalar_steps(mnemonic: str, operands: Sequence[Operand]) -> tuple[Step, ...] | None:
    name = _class_of(mnemonic, _SCALAR)
    # A shifted immediate, as in `add x0, x1, #1, lsl #12`, costs nothing.
    if (shifted := _class_of(mnemonic, _SHIFTED)) and _SHIFT.match(operands[-1].text):
        is_short = shifted == "scalar_complex" and _SHORT_SHIFT.fullmatch(operands[-1].text)
        if operands[-2].registers:
            name = "scalar_short_shift" if is_short else shifted
    return (Step(name),) if name else None


def _vector_steps(
    mnemonic: str, operands: Sequence[Operand], registers: Sequence[Register]
) -> tuple[Step, ...] | None:
    name = _class_of(mnemonic, _VECTOR)
    if name is None:
        return None
    result = registers[0]
    if mnemonic == "mov" and any(register.single_lane for register in registers):
        name = "vector_permute"
    if name == "vector_multiply" and registers[-1].single_lane:
        name = "vector_multiply_lane"
    if mnemonic.startswith("pmull") and operands[0].text.endswith(".1q"):
        name = "vector_crypto"
    half_width = not any(register.is_full_vector for register in registers)
    work = Step(name, len(registers) - 2 if mnemonic in ("tbl", "tbx") else 1, half_width)
    if mnemonic in ("tbl", "tbx") and result.is_full_vector:
        further_tables = [work._replace(repeats=work.repeats - 1)] if work.repeats > 1 else []
        return (Step("vector_lookup"), *further_tables)
    if all(register.is_vector for register in registers):
        return (work,)
    transfer = Step("vector_transfer")
    if mnemonic == "fmov":
        is_insert = result.single_lane
        return (transfer, Step("vector_permute", 1, half_width)) if is_insert else (transfer,)
    if result.is_vector:
        return (transfer, work)
    return (transfer, Step("scalar_alu")) if name == "vector_permute" else (work, transfer)


def _memory_steps(mnemonic: str, data: Sequence[Register]) -> tuple[Step, ...]:
    size = sum(register.size for register in data)
    is_load = mnemonic.startswith("ld")
    if not data[0].is_vector:
        return (Step("scalar_load") if is_load else Step("scalar_store", ceil(size / 8)),)
    shuffles = _INTERLEAVING.fullmatch(mnemonic) or (is_load and data[0].single_lane)
    shuffle = (Step("vector_permute", len(data)),) if shuffles else ()
    if is_load:
        repeats = 1 if mnemonic.endswith("r") else ceil(size / VECTOR_BYTES)
        return (Step("vector_load", repeats), *shuffle)
    if data[0].is_full_vector:
        return (*shuffle, Step("vector_store", len(data)))
    return (*shuffle, Step("vector_store", ceil(size / 8), half_width=True))
