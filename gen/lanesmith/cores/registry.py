"""The instruction sets that a core file may give as its `target`. Each has a folder here."""

from collections.abc import Mapping
from typing import Protocol

from lanesmith.cores import aarch64


class Mnemonics(Protocol):
    """What a folder's `__init__.py` tells the loader."""

    TITLE: str
    STAND_INS: tuple[str, ...]  # What [llvm.stand_ins] may hold. Add, never rename.

    def is_mnemonic(self, name: str) -> bool: ...


TARGETS: Mapping[str, Mnemonics] = {"aarch64": aarch64}
