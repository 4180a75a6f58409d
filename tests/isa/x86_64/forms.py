"""The forms of instructions, found by trying opcodes, so that they owe nothing to the table."""

import re
from itertools import product

import capstone

# rcx or xmm1 is the result, and rbx, xmm3 or (%rdi) a source. A further source is rsi or xmm6.
_DIRECT, _MEMORY, _FURTHER = 0xC3, 0x07, 6
_TAIL = b"\x53\x00\x00\x00" + bytes(8)  # Any immediate. Its upper half names xmm5.
_GROUPS = {0: b"\x80\x81\x83\xc0\xc1\xc6\xc7\xd1\xd3\xf6\xf7\xfe\xff", 1: b"\x18\x71\x72\x73\xba"}


def _endings(opcode_map):
    for opcode in range(256):
        is_group = opcode in _GROUPS.get(opcode_map, b"\xf3")
        for register, mode in product(range(8) if is_group else [1], (_DIRECT, _MEMORY)):
            yield bytes([opcode, mode | register << 3]) + _TAIL


def _starts():
    for (opcode_map, escape), prefix, rex in product(
        enumerate([b"", b"\x0f", b"\x0f\x38", b"\x0f\x3a"]),
        [b"", b"\x66", b"\xf3", b"\xf2"],
        [b"", b"\x48"],
    ):
        yield opcode_map, prefix + rex + escape
    for opcode_map, prefix, wide, further in product((1, 2, 3), range(4), (0, 1), (_FURTHER, 0)):
        fields = wide << 7 | (15 - further) << 3 | prefix
        for length in (0, 4):
            yield opcode_map, bytes([0xC4, 0xE0 | opcode_map, fields | length])
        for last in (0x08, 0x48, 0x4A, 0xCA):  # xmm; zmm plain, merging under k2, and zeroing.
            yield opcode_map, bytes([0x62, 0xF0 | opcode_map, fields | 4, last])


def forms():
    """The bytes of each, by its mnemonic and the kinds of its operands."""
    disassembler, found = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64), {}
    endings = [[*_endings(opcode_map)] for opcode_map in range(4)]
    for opcode_map, start in _starts():
        for code in (start + ending for ending in endings[opcode_map]):
            for _, size, mnemonic, text in disassembler.disasm_lite(code, 0, 1):
                if not re.search(r"\[(?!rdi\])|[se]s:|[re]?[sb]pl?\b|[re]?di\b(?!\])|dil", text):
                    found.setdefault((mnemonic, re.sub(r"\d+", "", text)), code[:size])
    return found
