"""What a pass is told: the machine and the user's choices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lanesmith.cores.model import Core
from lanesmith.ir.graph import Block, Kernel, Loop, Node, walk
from lanesmith.ir.lanes import RegClass
from lanesmith.targets.base import Target

Progress = Callable[[int, int], None]  # Steps done, steps in all.


class Trade(NamedTuple):
    """A group of places that may take a shorter but slower spelling."""

    part: str
    parity: int | None = None  # Of the steps.

    def __str__(self) -> str:
        return self.part + ("" if self.parity is None else (" (even)", " (odd)")[self.parity])


@dataclass(frozen=True)
class Context:
    target: Target
    core: Core
    rotate: str
    spills: bool = True
    distance: int = 0
    seed: int = 0
    steps: int = 0
    progress: Progress | None = None
    trades: tuple[Trade, ...] = ()
    pipeline: bool = False
    loop: Loop | None = None  # Of the block in hand.
    slots_beside: int = 0  # What the block's other strand takes.

    @property
    def registers(self) -> int:
        return len(self.target.registers)


BlockPass = Callable[[Sequence[Node], Context], Sequence[Node]]
Pass = Callable[[Kernel, Context], Kernel]


def each_block(rewrite: BlockPass) -> Pass:
    """The rewrite sees one strand of a block at a time, with the target of its registers."""

    def rewritten(block: Block, loop: Loop | None, context: Context) -> Block:
        parts = (rewrite(each, context_of(each, block, loop, context)) for each in strands(block))
        return Block([node for part in parts for node in part])

    def run(kernel: Kernel, context: Context) -> Kernel:
        return kernel.with_blocks(rewritten(*each, context) for each in walk(kernel.regions))

    return run


def strands(block: Block) -> list[list[Node]]:
    """Its nodes of each register class. They share no value, and none that either stores."""
    kinds = ([n for n in block.nodes if n.shape.reg_class is each] for each in RegClass)
    return [nodes for nodes in kinds if nodes]


def context_of(
    strand: Sequence[Node], block: Block, loop: Loop | None, context: Context
) -> Context:
    reg_class, target, rotate = strand[0].shape.reg_class, context.target, context.rotate
    if reg_class is RegClass.GENERAL and target.scalar:
        target = target.scalar
        rotate = next(iter(target.rotate_forms))
    if target.registers_in:
        target = replace(target, registers=target.registers_in(block))
    beside = sum(slots(n, context.core) for n in block.nodes if n.shape.reg_class is not reg_class)
    return replace(context, target=target, rotate=rotate, loop=loop, slots_beside=beside)


def slots(node: Node, core: Core) -> int:
    if node.is_carry:
        return 0
    return core.slots_per_vector if node.shape.lanes > 1 else 1
