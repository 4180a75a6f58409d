"""The built-in AArch64 cores, one TOML file each, and the mnemonics that a core file may name."""

from capstone import arm64_const

TITLE = "AArch64"
STAND_INS: tuple[str, ...] = ("urshr", "uaba", "trn1", "sri", "bsl")


def is_mnemonic(name: str) -> bool:
    return hasattr(arm64_const, f"ARM64_INS_{name.upper()}")
