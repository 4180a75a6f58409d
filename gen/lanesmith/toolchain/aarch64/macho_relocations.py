"""The relocations of Mach-O for arm64, after <mach-o/arm64/reloc.h>."""

from collections.abc import Iterator

from lanesmith.toolchain.macho import Relocation, Section

UNSIGNED, SUBTRACTOR, BRANCH26, PAGE21, PAGEOFF12, GOT_LOAD_PAGE21, GOT_LOAD_PAGEOFF12 = range(7)
ADDEND = 10


def addend_of(prefix: Relocation) -> int:
    """What an ADDEND entry gives the entry after it."""
    return prefix.number - (prefix.number >> 23 << 24)


def branches(section: Section) -> Iterator[tuple[Relocation, int]]:
    addend = 0
    for entry in section.relocations:
        if entry.kind == BRANCH26:
            yield entry, addend
        addend = addend_of(entry) if entry.kind == ADDEND else 0
