"""What one instruction reads and writes, in registers and memory, from its row and operands."""

import re
from collections.abc import Sequence
from itertools import chain, repeat

from lanesmith.isa.decoded import Access, Effects
from lanesmith.isa.x86_64.instructions import Row, row_of
from lanesmith.isa.x86_64.operands import (
    CARRY,
    FLAGS,
    GENERAL,
    MASKS,
    STACK_POINTER,
    VECTOR,
    Operand,
)

_ZEROING = re.compile(r"xor|sub|v?(pxor[dq]?|xorp[sd]|psub[bwdq]|pcmpgt[bwd])")
_ALL_ONES = re.compile(r"v?pcmpeq[bwd]")
_STACK_ACCESSES = {
    "push": Access(STACK_POINTER, -8, 8, stores=True, step=-8),
    "pop": Access(STACK_POINTER, 0, 8, loads=True, step=8),
    "leave": Access("rbp", 0, 8, loads=True),
}


def fitted(row: Row, mnemonic: str, operands: Sequence[Operand]) -> Row:
    """The row of this form, for the few mnemonics whose forms differ in more than their sizes."""
    is_legacy = not mnemonic.startswith("v")
    if mnemonic == "imul" and len(operands) != 2:
        row = row._replace(roles="w") if len(operands) == 3 else row_of("mul") or row
    if "rdx" in row.writes and operands and _size(operands[0]) < 4:
        # A byte's results both go to ax. A word's keep the rest of rdx.
        kept = ("rax",) if _size(operands[0]) == 1 else ("rax", "rdx")
        return row._replace(reads=kept, writes=(*kept, *row.writes[2:]))
    if mnemonic in ("movss", "movsd") and operands[1].memory:
        return row._replace(roles="w")
    if row.timing_class == "vector_select" and is_legacy:
        row = row._replace(reads=("v0",))
    if "gather" in mnemonic:  # It clears its mask.
        masks = tuple(filter(None, [operands[0].mask]))
        return row._replace(roles="mrm", writes=masks)
    if re.fullmatch("s[ah][lr]|sh[lr]d|ro[lr]", mnemonic) and operands[-1].immediate is None:
        return row._replace(reads=row.writes)  # A count of zero leaves the flags.
    return row._replace(roles=row.roles.replace("b", "m" if is_legacy else "w"))


def _size(operand: Operand) -> int:
    sized = operand.register or operand.memory
    return sized.size if sized else 8


def gives_zero(mnemonic: str, operands: Sequence[Operand]) -> bool:
    return bool(_ZEROING.fullmatch(mnemonic)) and _has_equal_sources(operands)


def _has_equal_sources(operands: Sequence[Operand]) -> bool:
    result = operands[0]
    is_whole = result.register and result.register.size >= 4 and not result.register.is_mask
    return bool(is_whole) and not result.mask and operands[-2] == operands[-1]


def effects_of(row: Row, mnemonic: str, operands: Sequence[Operand]) -> Effects:
    addresses, reads, kept, writes = list[str](), list[str](), list[str](), list[str]()
    for operand, role in zip(operands, chain(row.roles, repeat("r")), strict=False):
        addresses += operand.memory.registers if operand.memory else ()
        reads += filter(None, [operand.mask])
        if (register := operand.register) is None:
            continue
        if role == "r":
            reads.append(register.name)
            continue
        writes.append(register.name)
        merges = operand.mask and not operand.zeroes and register.is_vector
        if role == "m" or register.size < 4 or (merges and "blendm" not in mnemonic):
            kept.append(register.name)
    if gives_zero(mnemonic, operands) or (
        _ALL_ONES.fullmatch(mnemonic) and _has_equal_sources(operands)
    ):
        reads = kept = []
    if mnemonic in ("push", "pop"):
        addresses.append(STACK_POINTER)
    return Effects(
        tuple(dict.fromkeys((*addresses, *reads, *row.reads, *kept))),
        (*writes, *row.writes),
        clobbers=row.clobbers,
    )


def access_of(row: Row, mnemonic: str, operands: Sequence[Operand]) -> Access | None:
    if mnemonic in _STACK_ACCESSES:
        return _STACK_ACCESSES[mnemonic]
    for operand, role in zip(operands, chain(row.roles, repeat("r")), strict=False):
        if (memory := operand.memory) and mnemonic != "lea":
            return Access(
                memory.base,
                memory.displacement,
                memory.size,
                index_register=memory.scaled and memory.scaled.name,
                loads=role == "r" or (role == "m" and mnemonic[:3] != "mov"),
                stores=role != "r",
                is_placed=memory.is_relative,
            )
    return None


def unknown_effects(operands: Sequence[Operand]) -> Effects:
    """It may write whatever it names, or anything if it names nothing, as `cpuid` does."""
    named = tuple(each.register.name for each in operands if each.register)
    is_plain = named and not any(each.memory and each.memory.base == "rdi" for each in operands)
    return Effects(
        clobbers=(*(named if is_plain else (*GENERAL, *VECTOR, *MASKS)), FLAGS, CARRY), known=False
    )
