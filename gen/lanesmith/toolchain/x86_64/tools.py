"""The assemblers and the compiler for x86-64, and how its assembly is recognised."""

import platform
import re

from lanesmith.toolchain.elf import ObjectFile, parse
from lanesmith.toolchain.interface import Assembler, gas_and_clang
from lanesmith.toolchain.x86_64 import macho_relocations

_NAMED = r"[re](?:[abcd]x|[sd]i|[sb]p|ip)"


class X86Toolchain:
    target = "x86_64"
    name = "x86-64"
    cross_gcc = "x86_64-linux-gnu-gcc"
    cross_packages = "gcc-x86-64-linux-gnu libc6-dev-amd64-cross"
    elf_machine = 62  # EM_X86_64
    pointer_relocation = 1  # R_X86_64_64
    branch_bias = 4
    marks_code = False

    macro = "__x86_64__"
    sure_line = re.compile(
        rf"[\w.#][^%]*[\s,(*=]%(?:{_NAMED}|r\d+[dwb]?|[xyz]mm\d+)\b"
        rf"|\w+\s+(?:\w+ ptr |\[?{_NAMED}\b|[xyz]mm\d+\s*,)"
        r"|\.(?:intel|att)_syntax|ret[lq]$|endbr64|vzeroupper",
        re.IGNORECASE,
    )
    likely_line = re.compile(r"(\w+:\s*)?[a-z]\w*\s+[$%\\]", re.IGNORECASE)
    apple_syntax = re.compile(r"@TLVP\b")

    macho_branches = staticmethod(macho_relocations.branches)

    def is_host(self) -> bool:
        return platform.machine().lower() in ("x86_64", "amd64")

    def assemblers(self) -> list[Assembler]:
        return gas_and_clang(self, "x86_64-linux-gnu", "x86_64-apple-macos11")

    def read(self, elf: bytes) -> ObjectFile:
        return parse(elf, {})
