"""What a pass is told: the machine and the user's choices."""

from collections.abc import Callable
from dataclasses import dataclass

from lanesmith.cores.model import Core
from lanesmith.targets.base import Target

Progress = Callable[[int, int], None]  # Steps done, steps in all.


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

    @property
    def registers(self) -> int:
        return len(self.target.registers)
