"""What tracing an instruction set's Linux programs under qemu takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Guest:
    title: str
    elf_machine: str  # As pyelftools names it.
    compiler: str  # This and the next are for messages that say what to install.
    libc_package: str
    system_root: Path  # Where that package puts its files.
    qemu: str
    default_cpu: str  # This and the next hold values of qemu's -cpu.
    cpus_before_7_1: Mapping[str, str]  # What an older qemu is given instead.
    header: Path  # The guest.h that the instruction counter is compiled with.
