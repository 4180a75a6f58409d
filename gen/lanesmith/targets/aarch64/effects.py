"""Which registers a disassembled instruction reads and writes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lanesmith.targets.aarch64.classify import BRANCH, LOAD, STORE, transferred, writes_status
from lanesmith.targets.aarch64.operands import Operand, Register

FLAGS = "nzcv"

_COMPARES = re.compile(r"cmp|cmn|tst|ccm[pn]|fc?cmpe?")
_SETS_FLAGS = re.compile(r"(add|sub|adc|sbc|neg|ngc|and|bic)s")
_READS_FLAGS = re.compile(
    r"b\.\w+|(adc|sbc|ngc)s?|ccm[pn]|cs(el|inc|inv|neg|etm?)|cinc|cinv|cneg|fcsel|fccmpe?"
)
_ACCUMULATES_IN_PLACE = re.compile(
    r"[su]r?sra|f?ml[as]|([su]|sqd)ml[as]l2?|[su]adalp|[su]aba(l2?)?"
)
_ACCUMULATES_LAST = re.compile(r"madd|msub|[su]m(add|sub)l|fn?m(add|sub)")
_KEEPS_PART_OF_RESULT = re.compile(
    r"movk|bf(m|i|c|xil)|bsl|bit|bif|sri|sli|tbx|suqadd|usqadd|aes[ed]|sha1([cpm]|su[01])"
    r"|sha256\w+|\w+(xtu?n|shru?n|hn|cvtx?n)2"
)


@dataclass(frozen=True)
class Effects:
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    moved: tuple[Register, ...]  # Written, loaded or stored: what takes dispatch slots.
    accumulator: str | None = None  # Read late. It is in `reads` only if it is a factor too.
    advances: tuple[str, ...] = ()  # The base that is written back, then any register added to it.


def effects_of(mnemonic: str, operands: Sequence[Operand]) -> Effects:
    if LOAD.fullmatch(mnemonic) or STORE.fullmatch(mnemonic):
        return _memory_effects(mnemonic, operands)
    flags = (FLAGS,) if _READS_FLAGS.fullmatch(mnemonic) else ()
    if _COMPARES.fullmatch(mnemonic):
        return Effects(_names_in(operands) + flags, (FLAGS,), ())
    if BRANCH.fullmatch(mnemonic):
        link = ("x30",)
        reads = link if mnemonic == "ret" and not operands else _names_in(operands)
        return Effects(reads + flags, link if mnemonic in ("bl", "blr") else (), ())
    if not operands or not operands[0].registers:
        return Effects(_names_in(operands), (), ())

    result = operands[0].registers[0]
    sources = list(operands[1:])
    accumulator = None
    if _ACCUMULATES_IN_PLACE.fullmatch(mnemonic):
        accumulator = result.name
    elif _ACCUMULATES_LAST.fullmatch(mnemonic):
        accumulator = sources.pop().registers[0].name
    elif _merges(mnemonic, result, sources):
        sources.append(operands[0])
    writes = _names([result]) + ((FLAGS,) if _SETS_FLAGS.fullmatch(mnemonic) else ())
    return Effects(_names_in(sources) + flags, writes, (result,), accumulator)


def _merges(mnemonic: str, result: Register, sources: Sequence[Operand]) -> bool:
    with_immediate = mnemonic in ("orr", "bic") and result.is_vector and not sources[0].registers
    return with_immediate or result.single_lane or bool(_KEEPS_PART_OF_RESULT.fullmatch(mnemonic))


def _memory_effects(mnemonic: str, operands: Sequence[Operand]) -> Effects:
    data = tuple(transferred(mnemonic, operands))
    start = next((i for i, operand in enumerate(operands) if operand.is_address), len(operands))
    address = operands[start:]
    written_back = len(address) > 1 or any(operand.text.endswith("!") for operand in address)
    advances = _names_in(address) if written_back else ()
    reads = _names_in(address[:1])
    if STORE.fullmatch(mnemonic):
        status = _names_in(operands[:1]) if writes_status(mnemonic) else ()
        return Effects(reads + _names(data), status, data, advances=advances)
    kept = _names(register for register in data if register.single_lane)
    return Effects(reads + kept, _names(data), data, advances=advances)


def _names(registers: Iterable[Register]) -> tuple[str, ...]:
    return tuple(register.name for register in registers if register.name != "zr")


def _names_in(operands: Iterable[Operand]) -> tuple[str, ...]:
    return _names(register for operand in operands for register in operand.registers)
