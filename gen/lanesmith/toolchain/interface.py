"""What the tools and the object files of one instruction set must provide."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from lanesmith.toolchain import macho
from lanesmith.toolchain.elf import ObjectFile


class Assembler(NamedTuple):
    name: str
    package: str
    command: tuple[str, ...]  # Empty if it is not installed.
    is_elf: bool = True  # Otherwise it writes Mach-O.


class Toolchain(Protocol):
    name: str  # Of the instruction set, for messages.
    cross_gcc: str
    cross_packages: str  # That install it with a C library.
    pointer_relocation: int  # The ELF type that stores a whole address.

    def is_host(self) -> bool:
        """Whether this machine has the instruction set."""

    def assemblers(self) -> Sequence[Assembler]:
        """Installed or not, and the preferred one first."""

    def read(self, elf: bytes) -> ObjectFile: ...

    def macho_branches(self, section: macho.Section) -> Iterator[tuple[macho.Relocation, int]]:
        """The relocation and the addend of each branch that is left to the linker."""

    def describe_foreign(self, text: str, errors: int) -> str | None:
        """What a text with so many errors is, unless it may be faulty assembly of this set."""

    def has_apple_syntax(self, text: str) -> bool: ...
