"""One call: build, check the arguments, copy them in, run, and copy the results out."""

from __future__ import annotations

import os
import struct
from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from lanesmith.api import KernelDefinition
from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Buffer, Parameter
from lanesmith.testing._arguments import Arguments, Memory, bind
from lanesmith.testing._build import Built, build

if TYPE_CHECKING:
    from lanesmith.testing.runners.emulator import Machine

MAX_OPERATIONS = 100_000_000  # In one call.

_MAX_STEPS = 20 * MAX_OPERATIONS  # An operation becomes far fewer instructions than 20.


def call(
    kernel: KernelDefinition | str, /, *arguments: object, **options: str | int | os.PathLike[str]
) -> None:
    """Generate and assemble `kernel`, and run its instructions on `arguments` in an emulator.

    Arrays are buffers, which are updated in place, and counts are ints. `options` are those of
    `lanesmith generate`. After an error, no buffer has changed.
    """
    if find_spec("unicorn") is None:
        raise LanesmithError(
            "calling a kernel needs unicorn; install it with: pip install 'lanesmith[testing]'"
        )
    built = build(kernel, options)
    try:
        _run(built, bind(built.description, arguments))
    except LanesmithError as error:
        raise LanesmithError(f"{built.description.name}: {error}") from None


def _run(built: Built, arguments: Arguments) -> None:
    from lanesmith.testing.runners.emulator import emulating

    operations = sum(
        len(block.nodes) * (block.loop.times(arguments.numbers) if block.loop else 1)
        for block in built.description.blocks
    )
    if operations > MAX_OPERATIONS:
        raise LanesmithError(
            f"this call has {operations:,} operations, and the limit is {MAX_OPERATIONS:,}"
        )
    with emulating(built.image) as machine:
        _run_on(machine, built, arguments)


def _run_on(machine: Machine, built: Built, arguments: Arguments) -> None:
    addresses = _copy_in(machine, arguments.memories)

    def value(parameter: Parameter) -> int:
        if parameter.name in arguments.numbers:
            return arguments.numbers[parameter.name]
        if Buffer(parameter) in addresses:
            return addresses[Buffer(parameter)]
        count = sum(buffer.parameter == parameter for buffer in addresses)
        pointers = [addresses[Buffer(parameter, index)] for index in range(count)]
        address = machine.place(struct.pack(f"<{count}Q", *pointers))
        machine.allow(address, 8 * count, writing=False)
        return address

    if faults := machine.run(list(map(value, built.description.parameters)), _MAX_STEPS):
        raise LanesmithError(f"the generated code {', and '.join(faults)}")
    for memory in arguments.memories:
        if memory.writable:
            memory.view[:] = machine.read(addresses[memory.buffer], len(memory.view))


def _copy_in(machine: Machine, memories: Sequence[Memory]) -> dict[Buffer, int]:
    """What overlaps in this process overlaps alike in the machine."""
    groups: list[list[Memory]] = []
    for memory in sorted(memories, key=lambda each: each.start):
        if not groups or all(each.end <= memory.start for each in groups[-1]):
            groups.append([])
        groups[-1].append(memory)
    addresses = {}
    for group in groups:
        start = group[0].start
        data = bytearray(max(each.end for each in group) - start)
        for memory in group:
            data[memory.start - start : memory.end - start] = memory.view
        base = machine.place(bytes(data))
        for memory in group:
            address = addresses[memory.buffer] = base + memory.start - start
            machine.allow(address, len(memory.view), writing=memory.writable)
    return addresses
