"""Calls a linked function in unicorn, and reports all that a caller could notice."""

import io
import struct
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from lanesmith.check.isa.registry import SEMANTICS
from lanesmith.check.symex.prototype import parse_argument
from lanesmith.testing.runners.aarch64.emulator import STACK_TOP, Q, X, emulating
from lanesmith.testing.runners.aarch64.image import Image
from support import tools

_MAX_STEPS = 200_000


class Outcome(NamedTuple):
    buffers: dict
    faults: frozenset  # Stray accesses, changed registers and crashes.


def link(elf_object, symbol):
    """By the real linker, which takes any object and shares nothing with the checker."""
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "code.o"), Path(folder, "code")
        source.write_bytes(elf_object)
        tools.run(
            "aarch64-linux-gnu-ld", "-zmax-page-size=4096", "-e", symbol, "-o", output, source
        )
        elf = ELFFile(io.BytesIO(output.read_bytes()))
    segments = list(elf.iter_segments("PT_LOAD"))
    base, contents = segments[0]["p_vaddr"], b""
    for segment in segments:
        contents = contents.ljust(segment["p_vaddr"] - base, b"\0") + segment.data()
    table = elf.get_section_by_name(".rodata") or {"sh_addr": 0, "sh_size": 0}
    constants = range(table["sh_addr"], table["sh_addr"] + table["sh_size"])
    return Image(base, contents, elf["e_entry"], constants)


def random_arguments(kernel, seed, count):
    """Bytes for each buffer of a description, and `count` for each loop that takes one."""
    random = Random(seed)
    counts = [loop.count for loop in kernel.loops]
    arguments = {each.name: count for each in counts if not isinstance(each, int)}
    ends = kernel.reach(arguments)
    for block in kernel.blocks:
        for buffer in block.buffers():
            if buffer.parameter in kernel.parameters:
                declared = (
                    parse_argument(buffer.parameter.declaration, SEMANTICS.pointer_bits).size or 0
                )
                arguments[buffer.name] = random.randbytes(max(declared, ends.get(buffer, 0)))
    return arguments


def call(image, declarations, arguments, leftovers=None, word_bytes=4):
    """`arguments` maps names, such as `state` and `in[0]`, to bytes or to an integer."""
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

    with emulating(image) as machine:
        _leave(machine.cpu, leftovers or {}, word_bytes)
        faults = machine.run(
            [value(parse_argument(each, SEMANTICS.pointer_bits)) for each in declarations],
            _MAX_STEPS,
        )
        buffers = {
            name: machine.read(addresses[name], len(data))
            for name, data in arguments.items()
            if isinstance(data, bytes)
        }
    return Outcome(buffers, frozenset(faults))


def _leave(cpu, leftovers, word_bytes):
    """The checker's leftovers, named like `x9`, `v3+4` or `the stack+-8`."""
    for name, number in leftovers.items():
        base, _, offset = name.partition("+")
        if base == "the stack":
            cpu.mem_write(STACK_TOP + int(offset), number.to_bytes(8, "little"))
        elif base[0] == "v":
            register, start = Q[int(base[1:])], int(offset)
            vector = bytearray(cpu.reg_read(register).to_bytes(16, "little"))
            vector[start : start + word_bytes] = number.to_bytes(word_bytes, "little")
            cpu.reg_write(register, int.from_bytes(vector, "little"))
        elif base[0] == "x":
            cpu.reg_write(X[int(base[1:])], number)
