"""The assemblers and the compiler for AArch64, and how they mark code in an object."""

import platform
import shutil
from pathlib import Path

from lanesmith.toolchain.aarch64 import foreign, macho_relocations
from lanesmith.toolchain.elf import Content, ObjectFile, parse
from lanesmith.toolchain.interface import Assembler

# Every extension is let through, so that what a core lacks is reported instead of refused.
_GAS_FEATURES = "-Wa,-march=all"
_CLANG_FEATURES = "-Wa,-march=armv8.6-a+crypto+sha3+sm4+fp16+fp16fml+sve2"
_MAPPING_SYMBOLS = {"$x": Content.CODE, "$d": Content.DATA}


class AArch64Toolchain:
    name = "AArch64"
    cross_gcc = "aarch64-linux-gnu-gcc"
    cross_packages = "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
    pointer_relocation = 257  # R_AARCH64_ABS64

    macho_branches = staticmethod(macho_relocations.branches)
    describe_foreign = staticmethod(foreign.describe_text)
    has_apple_syntax = staticmethod(foreign.has_apple_syntax)

    def is_host(self) -> bool:
        return platform.machine() in ("aarch64", "arm64")

    def assemblers(self) -> list[Assembler]:
        native = platform.system() == "Linux" and platform.machine() == "aarch64"
        gcc = shutil.which(self.cross_gcc) or (shutil.which("gcc") if native else None)
        clang = shutil.which("clang")
        for_linux = _command(clang, "--target=aarch64-linux-gnu", _CLANG_FEATURES)
        for_apple = _command(clang, "--target=arm64-apple-macos11", _CLANG_FEATURES)
        gas_package = "gcc" if native else "gcc-aarch64-linux-gnu"
        return [
            Assembler("gas", gas_package, _command(gcc, _GAS_FEATURES)),
            Assembler("clang", "clang", for_linux),
            Assembler("clang for Mach-O", "clang", for_apple, is_elf=False),
        ]

    def read(self, elf: bytes) -> ObjectFile:
        return parse(elf, _MAPPING_SYMBOLS)


def _command(program: str | None, *options: str) -> tuple[str, ...]:
    return (str(Path(program).absolute()), *options) if program else ()
