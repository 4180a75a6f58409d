"""Every schedule and target, by name. A new one is one line here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lanesmith.cores.model import Core
from lanesmith.errors import lookup
from lanesmith.passes.context import BlockPass
from lanesmith.passes.isel.select import priced_rotates
from lanesmith.passes.sched import critical_path, interleaved, search, source
from lanesmith.targets.aarch64.rules import AARCH64
from lanesmith.targets.base import Target


@dataclass(frozen=True)
class Schedule:
    run: BlockPass
    options: Mapping[str, int] = field(default_factory=dict)  # With their defaults.
    start: BlockPass | None = None  # The order that a slow one sets out from, and stays near.
    solves: bool = False  # Whether a solver then improves the order.


SCHEDULES: Mapping[str, Schedule] = {
    "source": Schedule(source.schedule),
    "interleaved": Schedule(interleaved.schedule, {"distance": 8}),
    "list": Schedule(critical_path.schedule, start=critical_path.first_order),
    "search": Schedule(search.schedule, {"seed": 0, "steps": 8_000}, critical_path.first_order),
}
# Comparisons and reports run all of those above, and this one only when asked.
EVERY_SCHEDULE = {**SCHEDULES, "exact": replace(SCHEDULES["list"], solves=True)}

TARGETS: Mapping[str, Target] = {"aarch64": AARCH64}


def target_of(core: Core) -> Target:
    return lookup("target", core.target, TARGETS)


def rotate_forms(core: Core) -> list[str]:
    return priced_rotates(target_of(core), core)
