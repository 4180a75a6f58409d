"""Every kernel, schedule and target, by name. A new one is one line here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from lanesmith.algorithms import sha256_kernels
from lanesmith.cores.model import Core
from lanesmith.errors import lookup
from lanesmith.ir.graph import Kernel, Node
from lanesmith.passes.context import Context
from lanesmith.passes.schedule import critical_path, interleaved, search, source
from lanesmith.passes.select import priced_rotates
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
    "sha256x4_fixed32": partial(sha256_kernels.fixed, length=32, interleaved=False),
    "sha256x4_fixed64": partial(sha256_kernels.fixed, length=64, interleaved=False),
    "sha256x4_fixed32_interleaved": partial(sha256_kernels.fixed, length=32, interleaved=True),
    "sha256x4_fixed64_interleaved": partial(sha256_kernels.fixed, length=64, interleaved=True),
    "sha256x4_interleave32": partial(sha256_kernels.convert, length=32, to_words=True),
    "sha256x4_interleave64": partial(sha256_kernels.convert, length=64, to_words=True),
    "sha256x4_deinterleave32": partial(sha256_kernels.convert, length=32, to_words=False),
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
    return priced_rotates(target_of(core), core)
