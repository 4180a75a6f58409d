"""What the passes may know about an instruction set."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from lanesmith.ir.graph import Block, Kernel, Node, Operation


@dataclass(frozen=True, eq=False, kw_only=True)
class Instruction(Operation):
    timing_class: str  # A [classes] table of the core file.
    operands: str  # The target's own pattern for writing it.
    associative: bool = False  # And commutative.
    destructive: bool = False  # The result overwrites the first argument.
    accumulates: bool = False  # The first argument is needed later than the others.
    reads_lane: bool = False  # Of its last argument, only the lane that the immediate names.
    by_lane: Instruction | None = None  # The same product, reading its last factor by lane.
    broadcasts: bool = False  # The lane that the immediate names.
    # Instructions that give the same result, each with its order of the arguments.
    respellings: tuple[tuple[Instruction, tuple[int, ...]], ...] = ()


def instruction_of(node: Node) -> Instruction:
    if not isinstance(node.op, Instruction):
        raise TypeError(f"{node.op.name} has not been selected")
    return node.op


def victim(node: Node) -> Node | None:
    """The value that a node overwrites."""
    return node.args[0] if instruction_of(node).destructive else None


class Emit(Protocol):
    def __call__(self, instruction: Instruction, *args: Node, immediate: int = 0) -> Node: ...


class Unsupported(Exception):
    """From a rule: what the target cannot do, as in "multiply 64-bit lanes"."""


# Spells an abstract node, given its arguments as instructions.
Rule = Callable[[Emit, Node, Sequence[Node]], Node]


def directly(instruction: Instruction) -> Rule:
    return lambda emit, node, args: emit(instruction, *args, immediate=node.immediate)


class Absorption(NamedTuple):
    """One instruction that makes a term and joins it to a running total."""

    instruction: Instruction
    rule: Rule  # Given the term, and the total followed by the term's arguments.
    fits: Callable[[Node], bool] = bool
    is_trade: bool = False  # Whether it can also lose time, so that it needs asking for.


class Fusion(NamedTuple):
    """One instruction for an abstract operation and an argument that nothing else reads."""

    outer: Operation
    inner: Operation
    # Reads the inner one's arguments, after the outer one's others. It gets the outer immediate.
    instruction: Instruction
    fits: Callable[[Node], bool] = bool  # Given the inner one.


class Line(NamedTuple):
    """An instruction, a directive or a label of the finished function."""

    mnemonic: str
    operands: str = ""
    timing_class: str = ""
    purpose: str = ""
    node: Node | None = None


class Listing(NamedTuple):
    lines: Sequence[Line]
    constants: Sequence[Line]
    register_map: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Target:
    name: str  # Also its folder of templates.
    needs: str  # A sentence for the header.
    vector_bits: int
    registers: tuple[int, ...]  # In order of preference.
    rules: Mapping[Operation, Rule]
    rotate_forms: Mapping[str, Rule]
    logic: tuple[tuple[Instruction, int], ...]  # Bitwise instructions and their argument counts.
    absorptions: Mapping[tuple[Operation, Operation], Absorption]  # By the join and the term.
    load: Instruction
    store: Instruction
    constant: Instruction
    copy: Instruction
    spill: Instruction
    fill: Instruction
    frame: Callable[[Kernel], Listing]
    # Refuses what `frame` would in any order of the instructions. They need no homes yet.
    require_frame: Callable[[Kernel], None]
    stack_bytes: int  # The most that a frame may take.
    scalar: Target | None = None  # For words of one lane.
    # For blocks that pass values on: the registers that the frame leaves free in one.
    registers_in: Callable[[Block], tuple[int, ...]] | None = None
    carriers: tuple[int, ...] = ()  # Those that can pass values on, if not all can.
    # A shorter spelling for some rotates, given one and how many like it the block has.
    special_rotate: Callable[[Node, int], Rule | None] | None = None
    fusions: tuple[Fusion, ...] = ()
    # Logic whose last operand is rotated by the immediate, by the same without the rotation.
    rotated_logic: Mapping[Operation, Instruction] = field(default_factory=dict)
    # Each gives this target with an extension's instructions.
    extensions: Mapping[str, Callable[[Target], Target]] = field(default_factory=dict)
    architecture: str = ""  # What the assembler must be told, if anything.


def marker(target: Target, op: Operation, like: Node, args: Sequence[Node], place: int) -> Node:
    """The target's BLOCK_PARAM or YIELD, for a pass that follows selection."""

    def emit(instruction: Instruction, *args: Node, immediate: int = 0) -> Node:
        return Node(instruction, like.shape, args, immediate, label=like.label)

    return target.rules[op](emit, Node(op, like.shape, immediate=place), args)
