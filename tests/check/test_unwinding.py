"""Before every instruction, a kernel's unwind table says where its caller's registers are."""

import io
from dataclasses import replace

import pytest
from elftools.dwarf import callframe
from elftools.elf.elffile import ELFFile

from c_wrapper.sampling import THOROUGH
from check.listing import Listing
from check.unwinding import entered
from kernels import catalogue
from lanesmith.algorithms.catalogue import describer
from lanesmith.check.isa.aarch64.operands import LINK, SP
from lanesmith.check.isa.aarch64.program import Program
from lanesmith.check.isa.registry import SEMANTICS
from lanesmith.check.symex import execute
from lanesmith.check.symex.memory import STACK
from lanesmith.check.terms.sums import distance
from lanesmith.check.terms.term import collector_paused, join
from lanesmith.toolchain.assembler import assemble, read_source

FIRST_VECTOR = 64  # In DWARF's numbering.
KEPT = (*range(19, 31), *range(FIRST_VECTOR + 8, FIRST_VECTOR + 16))
# DW_CFA opcodes.
ADVANCE, OFFSET, RESTORE = (0x40, 2, 3, 4), (0x80, 5), (0xC0, 6)
NOP, DEF_CFA_OFFSET, NEGATE_RA_STATE = 0, 0x0E, 0x2D
FILES = [
    variant
    for variant in catalogue.committed()
    if THOROUGH or str(variant) in ("cortex-a72-keccakf1600.S", "cortex-a72-sphincs_shake_f16.S")
]


def rows_of(elf_object):
    """By address: the frame's size, each saved register's slot, and whether x30 is signed."""
    entries = ELFFile(io.BytesIO(elf_object)).get_dwarf_info().EH_CFI_entries()
    (entry,) = (each for each in entries if isinstance(each, callframe.FDE))
    rows, address, size, slots, is_signed = {}, 0, 0, {}, False
    for each in entry.instructions:
        opcode = each.opcode & 0xC0 or each.opcode  # The low bits may be an operand.
        if opcode in ADVANCE:
            address += each.args[0] * entry.cie["code_alignment_factor"]
        elif opcode == DEF_CFA_OFFSET:
            size = each.args[0]
        elif opcode in OFFSET:
            slots[each.args[0]] = each.args[1] * entry.cie["data_alignment_factor"]
        elif opcode in RESTORE:
            del slots[each.args[0]]
        else:
            assert opcode in (NEGATE_RA_STATE, NOP)
            is_signed ^= opcode == NEGATE_RA_STATE
        rows[address] = size, dict(slots), is_signed
    return {0: (0, {}, False), **rows}


def register(cpu, number):
    return cpu.x(number) if number < FIRST_VECTOR else cpu.v[number - FIRST_VECTOR][0]


def first_wrong_row(source, kernel):
    """What the table gets wrong first, if anything. A slot is read where a row starts to hold."""
    elf_object = assemble(source)
    rows, cpu = rows_of(elf_object), entered(SEMANTICS["aarch64"], Program(elf_object), kernel)
    expected = {number: register(cpu, number) for number in KEPT}
    plain, last = expected[LINK], None
    while not cpu.has_returned:
        row = rows[max(address for address in rows if address <= cpu.pc.offset)]
        size, slots, is_signed = row
        if distance(cpu.at_entry(SP), cpu.sp) != size:
            return "sp"
        found = {number: register(cpu, number) for number in KEPT if number not in slots}
        if row is not last:
            found |= {n: join(cpu.memory.read(STACK, at, 8)) for n, at in slots.items()}
        if LINK in found and (distance(found[LINK], plain) != 0) != is_signed:
            return "x30"
        if is_signed and expected[LINK] is plain:
            expected[LINK] = cpu.x(LINK)
        for number, value in found.items():
            if value is not expected[number] and (number != LINK or is_signed):
                return f"register {number}"
        last = row
        if branch := SEMANTICS["aarch64"].step(cpu):
            execute.follow(cpu, branch, bool(branch.condition.value))
    return None


@pytest.mark.parametrize("variant", FILES, ids=str)
def test_the_table_is_right_at_every_instruction(variant):
    with collector_paused():
        assert first_wrong_row(read_source(variant.path), describer(variant.kernel)(128)) is None


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        (".cfi_negate_ra_state", "", "x30"),
        (".cfi_def_cfa_offset ", ".cfi_def_cfa_offset 16 + ", "sp"),
        (".cfi_offset x19, ", ".cfi_offset x19, 8 + ", "register 19"),
    ],
)
def test_a_wrong_table_is_noticed(old, new, wrong):
    listing = Listing("keccakf1600")
    source = replace(listing.source, text=listing.text.replace(old, new, 1))
    assert first_wrong_row(source, listing.kernel) == wrong
