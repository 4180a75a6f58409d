"""What loads and stores do, after the Arm Architecture Reference Manual."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from lanesmith.check.isa.aarch64.cpu import Cpu, Meaning
from lanesmith.check.isa.aarch64.operands import (
    Operands,
    general,
    is_general,
    vector,
)
from lanesmith.check.isa.aarch64.scalar import flexible
from lanesmith.check.symex.machine import Unmodelled
from lanesmith.check.terms.term import Term, join, regroup
from lanesmith.check.verdicts import MEMORY, Fault


@contextmanager
def _address(cpu: Cpu, operands: Operands, registers: Sequence[str]) -> Iterator[Term]:
    """Gives the address, and moves the base register where the operands say so."""
    operand, *after = operands
    if operand[0] == "#":
        yield cpu.address_of(cpu.label(operand, "LD_PREL_LO19"))
        return
    name, *offset = operand.strip("[]!").split(", ")
    base = address = cpu.get(name)
    if name == "sp" and cpu.memory.is_aligned(base, 16) is False:
        raise Fault(MEMORY, "sp is not a multiple of 16, so this traps", cpu.pc)
    if table := cpu.linked("_ABS_LO12_NC"):
        address += cpu.page_offset(table)
    elif offset:
        address += flexible(cpu, tuple(offset), 64)
    moved = base + flexible(cpu, tuple(after), 64) if after else address
    if not after and not operand.endswith("!"):
        yield address
        return
    if table or any(is_general(r) and general(r)[0] == general(name)[0] for r in registers):
        raise Unmodelled  # The architecture leaves the result open.
    if not after:
        cpu.set(name, moved)
    yield address
    cpu.set(name, moved)


def _bits(register: str) -> int:
    if is_general(register):
        return general(register)[1]
    return vector(register).bits * vector(register).lanes


def _load(count: int, bits: int, signed: bool, cpu: Cpu, operands: Operands) -> None:
    registers = operands[:count]
    if len(set(registers)) < count:
        raise Unmodelled
    size = (bits or _bits(registers[0])) // 8
    with _address(cpu, operands[count:], registers) as address:
        data = cpu.memory.load(address, size * count, cpu.sp, cpu.pc)
    for i, register in enumerate(registers):
        own = data[i * size : (i + 1) * size]
        if not is_general(register):
            cpu.set_lanes(register, own)
        else:
            cpu.set(register, join(own).sign_extended(_bits(register)) if signed else join(own))


def _store(count: int, bits: int, cpu: Cpu, operands: Operands) -> None:
    data: list[Term] = []
    for register in operands[:count]:
        pieces = regroup([cpu.get(register)], 8) if is_general(register) else cpu.lanes(register, 8)
        data += pieces[: (bits or _bits(register)) // 8]
    with _address(cpu, operands[count:], operands[:count]) as address:
        cpu.memory.store(address, data, cpu.sp, cpu.pc)


def _list(operand: str) -> list[str]:
    names, _, index = operand[1:].partition("}")
    return [name + index for name in names.split(", ")]


def _load_structures(interleaved: bool, replicates: bool, cpu: Cpu, operands: Operands) -> None:
    registers = _list(operands[0])
    _, bits, lanes, _ = vector(registers[0])
    count = 1 if replicates else lanes
    with _address(cpu, operands[1:], ()) as address:
        size = len(registers) * count * bits // 8
        data = regroup(cpu.memory.load(address, size, cpu.sp, cpu.pc), bits)
    for i, register in enumerate(registers):
        own = data[i :: len(registers)] if interleaved else data[i * count : (i + 1) * count]
        cpu.set_lanes(register, [*own] * (lanes // count))


def _store_structures(interleaved: bool, cpu: Cpu, operands: Operands) -> None:
    rows = [cpu.lanes(register) for register in _list(operands[0])]
    data = [lane for row in (zip(*rows, strict=True) if interleaved else rows) for lane in row]
    with _address(cpu, operands[1:], ()) as address:
        cpu.memory.store(address, data, cpu.sp, cpu.pc)


def _prefetch(cpu: Cpu, operands: Operands) -> None:
    """It never traps, but its address shows in the cache."""
    if len(operands) != 2:
        raise Unmodelled  # The disassembler drops operands after a hint that it does not know.
    with _address(cpu, operands[1:], ()) as address:
        cpu.memory.require_public(address, "the address", cpu.pc)


_SUFFIX_BITS = {"": 0, "b": 8, "h": 16}

TRANSFERS: Mapping[str, Meaning] = {
    **{
        f"{stem}{suffix}": partial(_load, 1, bits, False)
        for stem in ("ldr", "ldur")
        for suffix, bits in _SUFFIX_BITS.items()
    },
    **{
        f"{stem}s{suffix}": partial(_load, 1, bits, True)
        for stem in ("ldr", "ldur")
        for suffix, bits in {"b": 8, "h": 16, "w": 32}.items()
    },
    **{
        f"{stem}{suffix}": partial(_store, 1, bits)
        for stem in ("str", "stur")
        for suffix, bits in _SUFFIX_BITS.items()
    },
    **dict.fromkeys(("ldp", "ldnp"), partial(_load, 2, 0, False)),
    **dict.fromkeys(("stp", "stnp"), partial(_store, 2, 0)),
    "ldpsw": partial(_load, 2, 32, True),
    **{f"ld{n}": partial(_load_structures, n > 1, False) for n in range(1, 5)},
    **{f"ld{n}r": partial(_load_structures, True, True) for n in range(1, 5)},
    **{f"st{n}": partial(_store_structures, n > 1) for n in range(1, 5)},
    **dict.fromkeys(("prfm", "prfum"), _prefetch),
}
