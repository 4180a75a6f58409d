"""The functions of a linked program or library, by their offsets in the file."""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from lanesmith.errors import LanesmithError
from lanesmith.isa.guest import Guest
from lanesmith.isa.registry import GUESTS

# pyelftools takes seconds over the symbols of a large library.
_SYMBOL = struct.Struct("<IBBHQQ")
_UNTYPED, _FUNCTION, _LOCAL, _UNDEFINED = 0, 2, 0, 0


class Symbol(NamedTuple):
    offset: int
    size: int  # 0 if the source does not say.
    name: str


class Segment(NamedTuple):
    address: int
    size: int
    offset: int


class Image:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                elf: Any = ELFFile(file)
                self.guest = _guest_of(elf, path)
                if elf["e_type"] not in ("ET_EXEC", "ET_DYN"):
                    raise LanesmithError(f"{path} is not a program; link it first")
                self.interpreter: str | None = next(
                    (each.get_interp_name() for each in elf.iter_segments("PT_INTERP")), None
                )
                self.entry: int = elf["e_entry"]
                self.code = [
                    Segment(each["p_vaddr"], each["p_filesz"], each["p_offset"])
                    for each in elf.iter_segments("PT_LOAD")
                    if each["p_flags"] & P_FLAGS.PF_X
                ]
                if not self.code:
                    raise LanesmithError(f"{path} holds no code")
                self.symbols = sorted(set(_symbols(elf, self.code)), key=_plainest_name_last)
        except OSError as error:
            raise LanesmithError(f"cannot read {path}: {error.strerror}") from None
        except (ELFError, struct.error, ValueError, OverflowError):
            raise LanesmithError(f"{path} is not an ELF program, or is damaged") from None
        self._offsets = [symbol.offset for symbol in self.symbols]

    def offsets_of(self, name: str) -> set[int]:
        return {symbol.offset for symbol in self.symbols if symbol.name == name}

    def function_at(self, offset: int) -> str | None:
        index = bisect_right(self._offsets, offset)
        if index == 0:
            return None
        start, size, name = self.symbols[index - 1]
        return name if size == 0 or offset < start + size else None


def _guest_of(elf: Any, path: Path) -> Guest:
    guests = GUESTS.values()
    for guest in guests if elf.little_endian and elf.elfclass == 64 else ():
        if elf["e_machine"] == guest.elf_machine:
            return guest
    raise LanesmithError(
        f"{path} is not built for {' or '.join(each.title for each in guests)}; "
        f"compile it with {' or '.join(each.compiler for each in guests)}"
    )


def _plainest_name_last(symbol: Symbol) -> tuple[int, int, str]:
    return symbol.offset, -len(symbol.name), symbol.name


def _symbols(elf: Any, code: Sequence[Segment]) -> Iterator[Symbol]:
    for table in (*elf.iter_sections("SHT_SYMTAB"), *elf.iter_sections("SHT_DYNSYM")):
        names = table.stringtable.data()
        for at, info, _, section, address, size in _SYMBOL.iter_unpack(table.data()):
            binding, kind = divmod(info, 16)
            is_function = kind == _FUNCTION or (kind == _UNTYPED and binding != _LOCAL)
            for start, length, offset in code if is_function and section != _UNDEFINED else ():
                if start <= address < start + length:
                    name = names[at : names.index(0, at)].decode(errors="replace")
                    yield Symbol(address - start + offset, size, name)
