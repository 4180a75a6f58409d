"""What a linker takes from an object, in terms that fit ELF and Mach-O alike."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from lanesmith.toolchain.elf import Address

CODE, CONSTANTS, VARIABLES = "code", "constants", "variables"  # The roles of sections.
ELSEWHERE = -1  # The section of a symbol that another file defines.


class NotUnderstood(Exception):
    """An object has no layout. The argument continues a sentence about its build."""


class Part(NamedTuple):
    """A section that is not empty, and that the program can reach."""

    name: str
    role: str
    alignment: int
    size: int
    contents: bytes
    is_merged: bool


class Export(NamedTuple):
    address: Address
    is_hidden: bool


class Reference(NamedTuple):
    kind: str  # The instruction set's name for it, which is the same in every format.
    target: Address
    symbol: str = ""  # If the target is ELSEWHERE.
    is_preemptible: bool = False


class Layout(NamedTuple):
    parts: dict[int, Part]
    exports: dict[str, Export]
    references: dict[Address, Reference]
    code_alignment: int  # That every instruction has.
    origins: Mapping[Address, Address] | None = None  # In the object, if the code is respelled.


class Difference(NamedTuple):
    what: str
    address: Address | None = None  # In the object that was proved.


def first_difference(proved: Layout, other: Layout, *, may_hide: bool) -> Difference | None:
    """Unless `may_hide`, a symbol that `proved` offers to other libraries must stay on offer."""
    found = _first_difference(proved, other, may_hide)
    if found and found.address and proved.origins:
        return found._replace(address=proved.origins.get(found.address, found.address))
    return found


def _first_difference(proved: Layout, other: Layout, may_hide: bool) -> Difference | None:
    starts = _starts(proved, other)
    if isinstance(starts, Difference):
        return starts

    def moved(address: Address) -> Address | None:
        if address.section == ELSEWHERE:
            return address
        return starts[address.section].moved(address.offset) if address.section in starts else None

    for name in sorted(proved.exports.keys() ^ other.exports.keys()):
        return Difference(f"{'defines' if name in other.exports else 'lacks'} the symbol {name}")
    for name, (address, is_hidden) in proved.exports.items():
        if other.exports[name].address != moved(address):
            return Difference(f"puts {name} at another place", address)
        if other.exports[name].is_hidden and not (is_hidden or may_hide):
            return Difference(f"hides {name}", address)
    unmatched = dict(other.references)
    for address, (kind, target, symbol, is_preemptible) in proved.references.items():
        found = unmatched.pop(starts[address.section].moved(address.offset), None)
        is_same = found and found[:3] == (kind, moved(target), symbol)
        if not (found and is_same) or found.is_preemptible > is_preemptible:
            return Difference("refers to another address here", address)
    return Difference("has the linker fill in other bytes too") if unmatched else None


def _starts(proved: Layout, other: Layout) -> dict[int, Address] | Difference:
    """Where each part lies in `other`, which may put neighbours of one role in one section."""
    waiting = defaultdict[str, list[Address]](list)  # What is not matched yet, by role.
    for index, part in other.parts.items():
        waiting[part.role].append(Address(index, 0))
    starts = {}
    for index, part in proved.parts.items():
        if not waiting[part.role]:
            return Difference(f"has nothing in place of {part.name}", Address(index, 0))
        start = waiting[part.role].pop(0)
        starts[index] = start = start.moved(-start.offset % part.alignment)
        twin, end = other.parts[start.section], start.moved(part.size)
        found = twin.contents[start.offset : end.offset]
        if found != part.contents or end.offset > twin.size:
            pairs = enumerate(zip(found, part.contents, strict=False))
            first = next((at for at, (left, right) in pairs if left != right), len(found))
            where = Address(index, first & -proved.code_alignment)
            return Difference("gives other bytes from here on", where)
        # Mach-O leaves the least alignment of code unsaid.
        if max(twin.alignment, other.code_alignment * (part.role == CODE)) < part.alignment:
            return Difference(f"aligns {part.name} to fewer bytes", Address(index, 0))
        if twin.is_merged and not part.is_merged:
            return Difference(f"lets the linker rearrange {part.name}", Address(index, 0))
        if end.offset < twin.size:
            waiting[part.role].insert(0, end)
    for rest in (address for addresses in waiting.values() for address in addresses):
        return Difference(f"has more in {other.parts[rest.section].name}")
    return starts
