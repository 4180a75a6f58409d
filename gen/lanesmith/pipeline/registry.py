"""Every kernel, schedule and target, by name. A new one is one line here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lanesmith.algorithms import sha256_kernels
from lanesmith.cores.model import Core
from lanesmith.errors import lookup
from lanesmith.ir.graph import Kernel, Node
from lanesmith.passes.context import Context
from lanesmith.passes.schedule import critical_path, interleaved, search, source
from lanesmith.targets.aarch64.rules import AARCH64
from lanesmith.targets.base import Target

Pass = Callable[[Sequence[Node], Context], Sequence[Node]]


@dataclass(frozen=True)
class Schedule:
    run: Pass
    options: Mapping[str, int] = field(default_factory=dict)  # With their defaults.


# Each takes the target's vector width in bits.
KERNELS: Mapping[str, Callable[[int], Kernel]] = {
    "sha256x4_words": sha256_kernels.words,
    "sha256x4_blocks": sha256_kernels.blocks,
}

SCHEDULES: Mapping[str, Schedule] = {
    "source": Schedule(source.schedule),
    "interleaved": Schedule(interleaved.schedule, {"distance": 8}),
    "list": Schedule(critical_path.schedule),
    "search": Schedule(search.schedule, {"seed": 0, "steps": 20_000}),
}

TARGETS: Mapping[str, Target] = {"aarch64": AARCH64}


def target_of(core: Core) -> Target:
    return lookup("target", core.target, TARGETS)


def rotate_forms(core: Core) -> list[str]:
    return list(target_of(core).rotate_forms)
