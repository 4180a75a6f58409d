"""Calls a linked function in an emulator, and reports all that a caller could notice."""

import io
import re
import struct
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from lanesmith.check.symex.prototype import parse_argument
from lanesmith.testing.runners.aarch64 import emulator as aarch64
from lanesmith.testing.runners.image import Image
from lanesmith.testing.runners.x86_64 import emulator as x86_64
from lanesmith.toolchain.registry import toolchain_of_object
from support import tools

_MAX_STEPS = 200_000
_POINTER_BITS = 64


class X86Image(Image):
    """A plain Image is for AArch64."""


class Outcome(NamedTuple):
    buffers: dict
    faults: frozenset  # Stray accesses, changed registers and crashes.


def link(elf_object, symbol):
    """By the real linker, which takes any object and shares nothing with the checker."""
    target = toolchain_of_object(elf_object).target
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "code.o"), Path(folder, "code")
        source.write_bytes(elf_object)
        tools.run(
            f"{target}-linux-gnu-ld", "-zmax-page-size=4096", "-e", symbol, "-o", output, source
        )
        elf = ELFFile(io.BytesIO(output.read_bytes()))
    segments = list(elf.iter_segments("PT_LOAD"))
    base, contents = segments[0]["p_vaddr"], b""
    for segment in segments:
        contents = contents.ljust(segment["p_vaddr"] - base, b"\0") + segment.data()
    table = elf.get_section_by_name(".rodata") or {"sh_addr": 0, "sh_size": 0}
    constants = range(table["sh_addr"], table["sh_addr"] + table["sh_size"])
    return (X86Image if target == "x86_64" else Image)(base, contents, elf["e_entry"], constants)


def random_arguments(kernel, seed, count):
    """Bytes for each buffer of a description, and `count` for each loop that takes one."""
    random = Random(seed)
    counts = [loop.count for loop in kernel.loops]
    arguments = {each.name: count for each in counts if not isinstance(each, int)}
    ends = kernel.reach(arguments)
    for block in kernel.blocks:
        for buffer in block.buffers():
            if buffer.parameter in kernel.parameters:
                declared = parse_argument(buffer.parameter.declaration, _POINTER_BITS).size or 0
                arguments[buffer.name] = random.randbytes(max(declared, ends.get(buffer, 0)))
    return arguments


def call(image, declarations, arguments, leftovers=None, word_bytes=4):
    """`arguments` maps names, such as `state` and `in[0]`, to bytes or to an integer.

    `leftovers` are the checker's, named like `x9`, `v3+4`, `rbx`, `ymm3+4` or `the stack+-8`.
    """
    addresses = {}

    def place(name, data, may_write):
        addresses[name] = machine.place(data)
        machine.allow(addresses[name], len(data), writing=may_write)
        return addresses[name]

    def value(argument):
        if not argument.is_pointer:
            return arguments[argument.name]
        if not argument.pointers:
            return place(argument.name, arguments.get(argument.name, b""), argument.writable)
        names = [f"{argument.name}[{i}]" for i in range(argument.pointers)]
        pointers = [place(name, arguments[name], argument.writable) for name in names]
        return place(argument.name, struct.pack(f"<{len(names)}Q", *pointers), False)

    emulator = x86_64 if isinstance(image, X86Image) else aarch64
    with emulator.emulating(image) as machine:
        for name, number in (leftovers or {}).items():
            base, _, offset = name.partition("+")
            if base == "the stack":
                machine.write(emulator.STACK_TOP + int(offset), number.to_bytes(8, "little"))
            else:
                leave = _leave_in_x86_64 if emulator is x86_64 else _leave_in_aarch64
                leave(machine, base, int(offset or 0), number, word_bytes)
        faults = machine.run(
            [value(parse_argument(each, _POINTER_BITS)) for each in declarations],
            _MAX_STEPS,
        )
        buffers = {
            name: machine.read(addresses[name], len(data))
            for name, data in arguments.items()
            if isinstance(data, bytes)
        }
    return Outcome(buffers, frozenset(faults))


def _with_word(vector, start, number, word_bytes):
    mask = (1 << 8 * word_bytes) - 1
    return vector & ~(mask << 8 * start) | number << 8 * start


def _leave_in_aarch64(machine, name, start, number, word_bytes):
    cpu = machine.cpu
    if name[0] == "v":
        register = aarch64.Q[int(name[1:])]
        cpu.reg_write(register, _with_word(cpu.reg_read(register), start, number, word_bytes))
    elif name[0] == "x":
        cpu.reg_write(aarch64.X[int(name[1:])], number)


def _leave_in_x86_64(machine, name, start, number, word_bytes):
    registers, name = machine.registers, re.sub(r"^%?([xy]mm)?", lambda m: "zmm" * bool(m[1]), name)
    if name.startswith("zmm"):
        registers[name] = _with_word(registers[name], start, number, word_bytes)
    elif name in registers:
        registers[name] = number
