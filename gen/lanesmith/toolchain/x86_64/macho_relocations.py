"""The relocations of Mach-O for x86-64, after <mach-o/x86_64/reloc.h>.

An entry's addend is stored in the field that it fills. A relative field counts from its own end.
"""

from collections.abc import Iterator

from lanesmith.toolchain.macho import Relocation, Section

UNSIGNED, SIGNED, BRANCH, GOT_LOAD, GOT, SUBTRACTOR, SIGNED_1, SIGNED_2, SIGNED_4 = range(9)


def addend_of(entry: Relocation, section: Section) -> int:
    field = section.contents[entry.offset : entry.offset + entry.size]
    return int.from_bytes(field, "little", signed=True)


def branches(section: Section) -> Iterator[tuple[Relocation, int]]:
    for entry in section.relocations:
        if entry.kind == BRANCH:
            yield entry, addend_of(entry, section)
