"""What a linker takes from an object, in terms that fit ELF and Mach-O alike."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lanesmith.check.isa.aarch64.contents import CODE, CONSTANTS, VARIABLES, role_of
from lanesmith.check.symex.program import INSTRUCTION_BYTES, Program
from lanesmith.check.verdicts import Place

ELSEWHERE = -1  # The section of a symbol that another file defines.
BRANCH, PAGE_OFFSET = "BRANCH", "LO12"
_DISTANCE_BITS = 26  # Of b and bl.


class Part(NamedTuple):
    """A section that is not empty, and that the program can reach."""

    name: str
    role: str
    alignment: int
    size: int
    contents: bytes
    is_merged: bool


class Export(NamedTuple):
    place: Place
    is_hidden: bool


class Reference(NamedTuple):
    kind: str  # As in ELF, but for BRANCH and PAGE_OFFSET, which stand for several.
    target: Place
    symbol: str = ""  # If the target is ELSEWHERE.
    is_preemptible: bool = False


class Layout(NamedTuple):
    parts: dict[int, Part]
    exports: dict[str, Export]
    references: dict[Place, Reference]


class Difference(NamedTuple):
    what: str
    place: Place | None = None  # In the object that was proved.


def of_elf(program: Program) -> Layout:
    parts = {}
    for index, section in program.sections.items():
        role = role_of(section)
        if section.is_loaded and section.size and role in (CODE, CONSTANTS, VARIABLES, None):
            name, _, _, alignment, size, contents = section
            parts[index] = Part(name, role or name, alignment, size, contents, section.is_merged)
    exports = {
        symbol.name: Export(symbol.address, symbol.visibility in ("HIDDEN", "INTERNAL"))
        for symbol in program.symbols
        if symbol.is_global and symbol.address
    }
    references = {}
    for place, (kind, symbol, target) in program.relocations.items():
        name = PAGE_OFFSET if kind.name.endswith("_ABS_LO12_NC") else kind.name
        if place.section in parts:
            references[place] = Reference(
                BRANCH if name in ("CALL26", "JUMP26") else name,
                target if symbol.address else Place(ELSEWHERE, target.offset),
                "" if symbol.address else symbol.name,
                symbol.is_preemptible,
            )
    return Layout(parts, exports, references)


def first_difference(proved: Layout, other: Layout, *, may_hide: bool) -> Difference | None:
    """Unless `may_hide`, a symbol that `proved` offers to other libraries must stay on offer."""
    proved, other = _with_every_branch(proved), _with_every_branch(other)
    starts = _starts(proved, other)
    if isinstance(starts, Difference):
        return starts

    def moved(place: Place) -> Place | None:
        if place.section == ELSEWHERE:
            return place
        return starts[place.section].moved(place.offset) if place.section in starts else None

    for name in sorted(proved.exports.keys() ^ other.exports.keys()):
        return Difference(f"{'defines' if name in other.exports else 'lacks'} the symbol {name}")
    for name, (place, is_hidden) in proved.exports.items():
        if other.exports[name].place != moved(place):
            return Difference(f"puts {name} at another place", place)
        if other.exports[name].is_hidden and not (is_hidden or may_hide):
            return Difference(f"hides {name}", place)
    unmatched = dict(other.references)
    for place, (kind, target, symbol, is_preemptible) in proved.references.items():
        found = unmatched.pop(starts[place.section].moved(place.offset), None)
        is_same = found and found[:3] == (kind, moved(target), symbol)
        if not (found and is_same) or found.is_preemptible > is_preemptible:
            return Difference("refers to another address here", place)
    return Difference("has the linker fill in other bytes too") if unmatched else None


def _starts(proved: Layout, other: Layout) -> dict[int, Place] | Difference:
    """Where each part lies in `other`, which may put neighbours of one role in one section."""
    waiting = defaultdict[str, list[Place]](list)  # What is not matched yet, by role.
    for index, part in other.parts.items():
        waiting[part.role].append(Place(index, 0))
    starts = {}
    for index, part in proved.parts.items():
        if not waiting[part.role]:
            return Difference(f"has nothing in place of {part.name}", Place(index, 0))
        start = waiting[part.role].pop(0)
        starts[index] = start = start.moved(-start.offset % part.alignment)
        twin, end = other.parts[start.section], start.moved(part.size)
        found = twin.contents[start.offset : end.offset]
        if found != part.contents or end.offset > twin.size:
            pairs = enumerate(zip(found, part.contents, strict=False))
            first = next((at for at, (left, right) in pairs if left != right), len(found))
            return Difference("gives other bytes from here on", Place(index, first & -4))
        # Mach-O leaves the least alignment of code unsaid.
        if max(twin.alignment, INSTRUCTION_BYTES * (part.role == CODE)) < part.alignment:
            return Difference(f"aligns {part.name} to fewer bytes", Place(index, 0))
        if twin.is_merged and not part.is_merged:
            return Difference(f"lets the linker rearrange {part.name}", Place(index, 0))
        if end.offset < twin.size:
            waiting[part.role].insert(0, end)
    for rest in (place for places in waiting.values() for place in places):
        return Difference(f"has more in {other.parts[rest.section].name}")
    return starts


def words_of(part: Part) -> Iterator[tuple[int, int]]:
    """With their offsets."""
    whole = part.contents[: len(part.contents) & -INSTRUCTION_BYTES]
    for number, (word,) in enumerate(struct.iter_unpack("<I", whole)):
        yield number * INSTRUCTION_BYTES, word


def _with_every_branch(layout: Layout) -> Layout:
    """One assembler may leave to the linker a b or bl that another resolves."""
    parts, references = dict(layout.parts), dict(layout.references)
    for index, part in layout.parts.items():
        contents = bytearray(part.contents)
        for offset, word in words_of(part) if part.role == CODE else ():
            opcode, words = divmod(word, 1 << _DISTANCE_BITS)
            if opcode & 0x1F == 0b00101 and (place := Place(index, offset)) not in references:
                words -= words >> _DISTANCE_BITS - 1 << _DISTANCE_BITS
                references[place] = Reference(BRANCH, place.moved(words * INSTRUCTION_BYTES))
                struct.pack_into("<I", contents, offset, opcode << _DISTANCE_BITS)
        parts[index] = part._replace(contents=bytes(contents))
    return Layout(parts, layout.exports, references)
