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
from lanesmith.check.isa.registry import SEMANTICS
from lanesmith.check.symex import execute
from lanesmith.check.symex.memory import STACK
from lanesmith.check.terms.sums import distance
from lanesmith.check.terms.term import collector_paused, join
from lanesmith.toolchain.assembler import assemble, read_source

X86 = SEMANTICS["x86_64"]
NUMBERS = (0, 2, 1, 3, 6, 7, 5, 4, *range(8, 16))  # The processor's, by DWARF's.
KEPT, RETURN_ADDRESS = (3, 6, 12, 13, 14, 15), 16
FILES = [
    variant
    for variant in catalogue.committed(target="x86_64")
    if THOROUGH or variant.kernel in ("keccakf1600", "sha256x8_words")
]


def first_wrong_row(source, kernel):
    """What the table gets wrong first, if anything."""
    elf_object = assemble(source)
    entries = ELFFile(io.BytesIO(elf_object)).get_dwarf_info().EH_CFI_entries()
    (entry,) = (each for each in entries if isinstance(each, callframe.FDE))
    table = entry.get_decoded().table
    rows = {row["pc"] - table[0]["pc"]: row for row in table}
    cpu = entered(X86, X86.load(elf_object), kernel)

    def slot(offset):
        return join(cpu.memory.read(STACK, 8 + offset, 8))

    while not cpu.has_returned:
        row = rows[max(start for start in rows if start <= cpu.pc.offset)]
        frame = cpu.r(NUMBERS[row["cfa"].reg]) + row["cfa"].offset
        if distance(frame, cpu.memory.stack.origin) != 8 or row[RETURN_ADDRESS].arg != -8:
            return "the frame"
        for number in KEPT:
            rule, own = row.get(number), NUMBERS[number]
            found = slot(rule.arg) if rule and rule.type == "OFFSET" else cpu.r(own)
            if found is not cpu.at_entry(own):
                return cpu.at_entry(own).name
        if branch := X86.step(cpu):
            execute.follow(cpu, branch, bool(branch.condition.value))
    return None


@pytest.mark.parametrize("variant", FILES, ids=str)
def test_the_table_is_right_at_every_instruction(variant):
    with collector_paused():
        assert first_wrong_row(read_source(variant.path), describer(variant.kernel)(128)) is None


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        (".cfi_def_cfa_offset ", ".cfi_def_cfa_offset 8 + ", "the frame"),
        (".cfi_offset %r12, ", ".cfi_offset %r12, 8 + ", "r12"),
    ],
)
def test_a_wrong_table_is_noticed(old, new, wrong):
    listing = Listing("keccakf1600", "zen3")
    source = replace(listing.source, text=listing.text.replace(old, new, 1))
    assert first_wrong_row(source, listing.kernel) == wrong
