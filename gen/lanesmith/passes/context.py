"""What a pass is told: the machine and the user's choices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lanesmith.cores.model import Core
from lanesmith.ir.graph import Kernel, Loop, Node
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
    loop: Loop | None = None  # Of the block in hand.

    @property
    def registers(self) -> int:
        return len(self.target.registers)


BlockPass = Callable[[Sequence[Node], Context], Sequence[Node]]
Pass = Callable[[Kernel, Context], Kernel]


def each_block(rewrite: BlockPass) -> Pass:
    def run(kernel: Kernel, context: Context) -> Kernel:
        blocks = (
            replace(block, nodes=rewrite(block.nodes, replace(context, loop=block.loop)))
            for block in kernel.blocks
        )
        return replace(kernel, blocks=tuple(blocks))

    return run
