"""Instructions as capstone prints them. The generator's decoder plays no part in a proof."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

import capstone

INSTRUCTION_BYTES = 4
_WITH_LABEL = re.compile(r"b|bl|b\.\w+|[ct]bn?z|adrp?|ldr|ldrsw")
# Those whose effect is known on every core. Others, such as chkfeat, change registers or may trap.
_HINTS = {
    0: "nop", 1: "yield", 7: "xpaclri", 20: "csdb",
    25: "paciasp", 27: "pacibsp", 29: "autiasp", 31: "autibsp",
    32: "bti", 34: "bti c", 36: "bti j", 38: "bti jc",
}  # fmt: skip
_OPERAND = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}(?:\[\w+\])?|[^,\s][^,]*")


def signed(distance: int) -> int:
    """The disassembler prints the distance to an earlier label modulo 2^64."""
    return (distance + (1 << 63)) % (1 << 64) - (1 << 63)


class Instruction(NamedTuple):
    word: int
    mnemonic: str  # ".inst" if the word means nothing.
    operands: tuple[str, ...]  # A label is given as its distance.

    def __str__(self) -> str:
        return f"{self.mnemonic} {', '.join(self.operands)}".strip()

    @property
    def is_hint(self) -> bool:
        """A core that does not know a hint does nothing."""
        return self.word & 0xFFFFF01F == 0xD503201F

    @property
    def hint(self) -> str | None:
        """Its name, if it is a hint that the checker knows."""
        return _HINTS.get(self.word >> 5 & 0x7F) if self.is_hint else None

    @property
    def is_vector(self) -> bool:
        """Advanced SIMD or floating point, and no load or store."""
        return self.word >> 25 & 0b0111 == 0b0111

    @property
    def distance(self) -> int | None:
        """To the label, if it has one."""
        if not _WITH_LABEL.fullmatch(self.mnemonic) or "[" in str(self):
            return None
        return signed(int(self.operands[-1][1:], 0))


@cache
def _disassembler() -> Any:
    return capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)


@lru_cache(maxsize=1 << 16)
def decode(word: int) -> Instruction:
    for _, _, mnemonic, text in _disassembler().disasm_lite(word.to_bytes(4, "little"), 0):
        return Instruction(word, mnemonic, tuple(_OPERAND.findall(text)))
    return Instruction(word, ".inst", (f"{word:#010x}",))
