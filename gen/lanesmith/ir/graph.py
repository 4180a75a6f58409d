"""The one program form that every pass reads and writes.

A node is an operation and also the value that it gives. Selection swaps the abstract operations
for a target's instructions and allocation adds homes, so one interpreter runs every stage.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from hashlib import sha256
from typing import NamedTuple

from lanesmith.ir.labels import Label
from lanesmith.ir.lanes import Shape


class Role(Enum):
    COMPUTE = auto()
    CONSTANT = auto()  # The immediate is the whole vector.
    LOAD = auto()  # The immediate is a byte offset into the buffer.
    STORE = auto()
    SPILL = auto()  # Gives its argument a home on the stack.
    FILL = auto()  # Brings a spilled value back.
    # Registers pass values from block to block. Scalars and vectors each have one list of them.
    BLOCK_PARAM = auto()  # The immediate is a place in that list.
    YIELD = auto()  # Its arguments are the next list.


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    role: Role = Role.COMPUTE
    # (shape, immediate, *arguments) -> vector. Without one, the argument passes through.
    meaning: Callable[..., int] | None = field(default=None, repr=False)

    def apply(self, shape: Shape, immediate: int, *args: int) -> int:
        return self.meaning(shape, immediate, *args) if self.meaning else args[0]


@dataclass(frozen=True)
class Parameter:
    name: str
    declaration: str  # As in the C prototype.
    contract: str
    restrict: bool = False  # No other parameter reaches the same memory.
    # Makes it a table inside the kernel, not an argument: the bits of an entry, and the entries.
    contents: tuple[int, tuple[int, ...]] | None = field(default=None, repr=False, hash=False)
    in_place: bool = False  # Two such are the same memory or apart, and move alike in a loop.

    @classmethod
    def of_table(cls, entries: Sequence[int], bits: int, name: str = "") -> Parameter:
        """Tables with the same entries and no name of their own are one table."""
        contents = (bits, tuple(entry & (1 << bits) - 1 for entry in entries))
        name = name or f"table {sha256(repr(contents).encode()).hexdigest()[:8]}"
        return cls(name, "", "", restrict=True, contents=contents)


@dataclass(frozen=True)
class Buffer:
    """The memory that a pointer parameter names, or entry `index` of an array of pointers."""

    parameter: Parameter
    index: int | None = None

    @property
    def name(self) -> str:
        return self.parameter.name + ("" if self.index is None else f"[{self.index}]")

    @property
    def table(self) -> bytes | None:
        if self.parameter.contents is None:
            return None
        bits, entries = self.parameter.contents
        return b"".join(entry.to_bytes(bits // 8, "little") for entry in entries)

    def lines_up_with(self, other: Buffer) -> bool:
        """Whether only equal offsets can name the same byte."""
        return self == other or (self.parameter.in_place and other.parameter.in_place)

    def is_apart_from(self, other: Buffer) -> bool:
        return self != other and (self.parameter.restrict or other.parameter.restrict)


LOCALS = Buffer(Parameter("locals", "", "the kernel's own stack space", restrict=True))


class Home(NamedTuple):
    on_stack: bool
    number: int  # Of the register or the stack slot.


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    op: Operation
    shape: Shape
    args: tuple[Node, ...] = field(default=(), repr=False)
    immediate: int = 0
    buffer: Buffer | None = None
    label: Label = field(default_factory=Label)
    home: Home | None = None

    @property
    def in_register(self) -> bool:
        return self.op.role not in (Role.STORE, Role.SPILL, Role.YIELD)

    @property
    def is_result(self) -> bool:
        return self.op.role in (Role.STORE, Role.YIELD)

    @property
    def is_carry(self) -> bool:
        """Whether it only marks registers that pass between blocks, and is no instruction."""
        return self.op.role in (Role.BLOCK_PARAM, Role.YIELD)

    def with_args(self, args: Iterable[Node]) -> Node:
        return Node(
            self.op, self.shape, tuple(args), self.immediate, self.buffer, self.label, self.home
        )

    def may_overlap(self, other: Node) -> bool:
        """For two memory accesses. Callers may pass one address for two buffers."""
        if self.buffer and other.buffer and not self.buffer.lines_up_with(other.buffer):
            return not self.buffer.is_apart_from(other.buffer)
        return (
            self.immediate < other.immediate + other.shape.size
            and other.immediate < self.immediate + self.shape.size
        )


@dataclass(frozen=True)
class Loop:
    count: Parameter | int  # A parameter may be zero; a number is at least 1.
    strides: Mapping[Buffer, int]  # Bytes by which a buffer advances after each iteration.
    # Iterations that the block before begins and the block after ends. The body runs that many
    # fewer times. A count that is not zero is never below it.
    ahead: int = 0

    def times(self, arguments: Mapping[str, int]) -> int:
        return self.count if isinstance(self.count, int) else arguments[self.count.name]


@dataclass(frozen=True)
class Block:
    """Straight-line code, run once or as the body of a loop."""

    nodes: Sequence[Node]
    loop: Loop | None = None
    leads_into_loop: bool = False  # Skipped when the next block's count is zero.
    drains_loop: bool = False  # Skipped with the loop before it, and finds buffers as it left them.

    @property
    def carries(self) -> bool:
        return any(node.is_carry for node in self.nodes)

    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(node.buffer for node in self.nodes if node.buffer))


@dataclass(frozen=True)
class Kernel:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    blocks: tuple[Block, ...]
    notes: tuple[str, ...] = ()  # What passes have to tell the user.

    def nodes(self) -> Iterator[Node]:
        for block in self.blocks:
            yield from block.nodes

    def shortened(self, most: int) -> Kernel:
        """With no fixed count above `most`."""
        blocks = (
            replace(block, loop=replace(block.loop, count=min(block.loop.count, most)))
            if block.loop and isinstance(block.loop.count, int)
            else block
            for block in self.blocks
        )
        return replace(self, blocks=tuple(blocks))

    def tables(self) -> list[Buffer]:
        buffers = (buffer for block in self.blocks for buffer in block.buffers())
        return list(dict.fromkeys(buffer for buffer in buffers if buffer.parameter.contents))

    def size_of(self, buffer: Buffer) -> int:
        """The bytes that one iteration reaches."""
        ends = (node.immediate + node.shape.size for node in self.nodes() if node.buffer == buffer)
        return max(ends, default=0)


def place_of(nodes: Iterable[Node]) -> str:
    """To begin a message with: the user's line of the first that has one."""
    return next((f"{node.label.origin}: " for node in nodes if node.label.origin), "")


def readers(nodes: Sequence[Node]) -> dict[Node, list[Node]]:
    """Who reads each value, in order, once for each operand."""
    found: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for arg in node.args:
            found.setdefault(arg, []).append(node)
    return found


def without_dead(nodes: Sequence[Node]) -> list[Node]:
    """Drop what no result depends on."""
    needed = {node for node in nodes if node.is_result}
    for node in reversed(nodes):
        if node in needed:
            needed.update(node.args)
    return [node for node in nodes if node in needed]
