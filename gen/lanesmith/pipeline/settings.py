"""A recipe's choices, loaded and checked. The list of passes hands each to those that need it."""

from dataclasses import dataclass, replace

from lanesmith.cores.model import Core
from lanesmith.ir.graph import Kernel, classes_of
from lanesmith.passes.context import Progress
from lanesmith.passes.rewrites import OptionalRewrite
from lanesmith.targets.base import ClassRules, Target


@dataclass(frozen=True)
class Settings:
    target: Target
    core: Core
    rotate: str
    spills: bool = True
    pipeline: bool = False
    rewrites: tuple[OptionalRewrite, ...] = ()
    distance: int = 0  # This and the next two are options of one schedule or another.
    seed: int = 0
    steps: int = 0
    progress: Progress | None = None

    def fitted_to(self, description: Kernel) -> "Settings":
        fit = self.target.leaving_room
        return replace(self, target=fit(self.target, description)) if fit else self


def main_rules(kernel: Kernel, target: Target) -> ClassRules:
    """Those that the header and `--rotate` speak of: the vectors', unless it has none."""
    return target.classes[min(classes_of(kernel.nodes()))]
