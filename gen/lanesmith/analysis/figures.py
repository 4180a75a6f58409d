"""Every modelled figure for one list of instructions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanesmith.analysis import pinning
from lanesmith.analysis.chains import carried_path, critical_path
from lanesmith.analysis.mca import Mca
from lanesmith.analysis.pipes import pipe_bounds, pipe_load
from lanesmith.analysis.pricing import price_all, slot_floor
from lanesmith.analysis.thesis import thesis_bound
from lanesmith.cores import Core
from lanesmith.targets.aarch64.decode import Decoded

SLOT_FLOOR = "slot_floor"
CRITICAL_PATH = "critical_path"
PINNED = "llvm_mca_pinned"


class Kind(NamedTuple):
    mnemonic: str
    timing_class: str | None  # None for a hint, and for what the core cannot price.


@dataclass(frozen=True)
class Figures:
    """Times are in cycles. A set of pipes is named like "F0+F1"."""

    instructions: int
    slots: int
    mix: Counter[Kind]
    pipe_load: Mapping[str, float]
    thesis_bound: float
    pipe_bounds: Mapping[str, float]
    critical_path: float
    slot_floor: float
    floor_estimate: float  # The floor times the core's factor.
    stock: float | None
    pinned: float | None
    corrections: Counter[pinning.Correction]
    unpriced: Counter[str]
    refused_by_mca: Counter[str]

    @property
    def board_estimate(self) -> float:
        return max(self._estimates.values())

    @property
    def estimate_set_by(self) -> str:
        estimates = self._estimates
        return max(estimates, key=estimates.__getitem__)

    @property
    def _estimates(self) -> dict[str, float]:
        """The other bounds count too, for a core that llvm-mca does not model or models wrongly."""
        calibrated = {SLOT_FLOOR: self.floor_estimate, PINNED: self.pinned or 0}
        return {**calibrated, **self.pipe_bounds, CRITICAL_PATH: self.critical_path}

    @property
    def true_bounds(self) -> dict[str, float]:
        return {SLOT_FLOOR: self.slot_floor, **self.pipe_bounds, CRITICAL_PATH: self.critical_path}

    @property
    def bottleneck(self) -> str:
        bounds = self.true_bounds
        return max(bounds, key=bounds.__getitem__)


def measure(
    instructions: Sequence[Decoded], core: Core, mca: Mca | None, *, is_loop: bool = False
) -> Figures:
    """The figures for one pass through `instructions`, or for one iteration of many."""
    code = price_all(instructions, core)
    work = [each for priced in code for each in priced.work]
    slots = sum(priced.slots for priced in code)
    stock = pinned = None
    corrections: Counter[pinning.Correction] = Counter()
    if mca is not None:
        time = mca.time_loop if is_loop else mca.time_once
        pinned_lines, corrections = pinning.pinned(code, core)
        stock = time(pinning.stock(code))
        pinned = time(pinned_lines) if corrections else stock
    return Figures(
        instructions=len(code),
        slots=slots,
        mix=Counter(Kind(priced.instruction.mnemonic, priced.timing_class) for priced in code),
        pipe_load=pipe_load(work, core.pipes),
        thesis_bound=thesis_bound(code),
        pipe_bounds={"+".join(group): n for group, n in pipe_bounds(work, core.pipes).items()},
        critical_path=carried_path(code) if is_loop else critical_path(code),
        slot_floor=slot_floor(slots, core),
        floor_estimate=slot_floor(slots, core) * (core.floor_factor or 1),
        stock=stock.cycles if stock else None,
        pinned=pinned.cycles if pinned else None,
        corrections=corrections,
        unpriced=Counter(priced.instruction.mnemonic for priced in code if priced.unpriced),
        refused_by_mca=Counter(text.split()[0] for text in (stock.refused if stock else ())),
    )
