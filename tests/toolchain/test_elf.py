"""The ELF reader gives all that an object holds, or an error."""

import io
import struct
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from lanesmith.errors import LanesmithError
from lanesmith.toolchain.assembler import Source, assemble_with, elf_assemblers
from lanesmith.toolchain.elf import Address, Content
from lanesmith.toolchain.registry import TOOLCHAINS

TOOLCHAIN = TOOLCHAINS["aarch64"]

TEXT = """\
    .globl f
    .type f, %function
f:  bl elsewhere + 8
    .word 7
    ret
    .size f, . - f
    .section .unloaded, ""
    .quad f + 4
    .bss
    .space 32
"""
SHT_REL = 9


@pytest.fixture(scope="module", params=["gas", "clang"])
def elf(request):
    (assembler,) = (each for each in elf_assemblers("aarch64") if each.name == request.param)
    return assemble_with(assembler, Source(TEXT, Path("f.s")))


def index_of(file, name):
    (index,) = (index for index, section in file.sections.items() if section.name == name)
    return index


def test_no_section_or_symbol_is_left_out(elf):
    file, raw = TOOLCHAIN.read(elf), ELFFile(io.BytesIO(elf))
    assert [s.name for s in file.sections.values()] == [s.name for s in raw.iter_sections()][1:]
    assert len(file.symbols) == raw.get_section_by_name(".symtab").num_symbols()
    zeros = file.sections[index_of(file, ".bss")]
    assert (zeros.size, zeros.contents) == (32, b"")


def test_relocations_have_addends_in_any_section(elf):
    file = TOOLCHAIN.read(elf)
    (call,), (pointer,) = file.relocations_in(".text"), file.relocations_in(".unloaded")
    assert (file.symbols[call.symbol].name, call.addend) == ("elsewhere", 8)
    assert file.target(call) is None
    assert pointer.type == TOOLCHAIN.pointer_relocation
    assert file.target(pointer) == Address(index_of(file, ".text"), 4)


def test_mapping_symbols_divide_code_from_data(elf):
    file = TOOLCHAIN.read(elf)
    marks = {symbol.address: symbol.starts for symbol in file.symbols if symbol.starts}
    text = index_of(file, ".text")
    assert [marks[text, at] for at in (0, 4, 8)] == [Content.CODE, Content.DATA, Content.CODE]


def test_relocations_without_addends_are_an_error(elf):
    raw, changed = ELFFile(io.BytesIO(elf)), bytearray(elf)
    header = raw["e_shoff"] + raw.get_section_index(".rela.text") * raw["e_shentsize"]
    struct.pack_into("<I", changed, header + 4, SHT_REL)
    struct.pack_into("<Q", changed, header + 56, 16)  # The size of an entry.
    with pytest.raises(LanesmithError, match=r"\.rela\.text holds relocations without addends"):
        TOOLCHAIN.read(bytes(changed))


def test_a_truncated_object_is_an_error(elf):
    with pytest.raises(LanesmithError, match="malformed object"):
        TOOLCHAIN.read(elf[:100])
