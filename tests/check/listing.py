"""A generated file as lines to edit, with just enough knowledge of what each reads and writes."""

import re
from pathlib import Path

from lanesmith.algorithms.catalogue import describer
from lanesmith.toolchain.assembler import Source
from support.paths import KERNELS

VECTOR = re.compile(r"\b([vqd])(\d+)\b")
_KEEPS_DESTINATION = ("usra", "sri", "sli", "mla", "bit", "bif", "bsl")
_CONTROL = ("b.ne", "cbz", "ret", "hint")


class Listing:
    def __init__(self, name, core="cortex-a72", extension=None):
        self.kernel = describer(name)(128)
        self.symbol = f"lanesmith_{name}"
        self.declarations = [parameter.declaration for parameter in self.kernel.parameters]
        self.extension, self.origin = extension, (name, core, extension)
        stem = f"{name}_{extension}" if extension else name
        text = (KERNELS / core / f"{stem}.S").read_text()
        # Without comments, the header is gone too.
        self.lines = [line.partition("//")[0].rstrip() for line in text.splitlines()]

    @property
    def text(self):
        return "\n".join(self.lines) + "\n"

    @property
    def source(self):
        return Source(self.text, Path("edited.S"))

    def find(self, pattern=r"[a-z]"):
        """The indices of the instructions, or of the lines that start with `pattern`."""
        start = re.compile(rf"    (?:{pattern})")
        return [index for index, line in enumerate(self.lines) if start.match(line)]

    def neighbours(self):
        """Each index whose line and the next are instructions that go straight on."""
        plain = {index for index in self.find() if mnemonic(self.lines[index]) not in _CONTROL}
        return sorted(index for index in plain if index + 1 in plain)

    def swap(self, index):
        self.lines[index : index + 2] = self.lines[index + 1], self.lines[index]


def mnemonic(line):
    return line.split()[0]


def uses(line):
    """What a line reads and what it writes. Memory is one place, and so are the flags."""
    name = mnemonic(line)
    found = re.findall(r"\b(?:[vqdx]\d+|sp)\b", line)
    registers = [VECTOR.sub(r"v\2", register) for register in found]
    if name.startswith("st"):
        return set(registers), {"memory"}
    count = 2 if name == "ldp" else 1
    reads = set(registers if name in _KEEPS_DESTINATION else registers[count:])
    return reads | ({"memory"} if name.startswith("ld") else set()), set(registers[:count])


def depend(first, second):
    (reads, writes), (later_reads, later_writes) = uses(first), uses(second)
    return bool(writes & (later_reads | later_writes) or reads & later_writes)
