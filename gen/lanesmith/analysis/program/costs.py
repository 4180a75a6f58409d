"""The modelled cycles of what a program executed."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from lanesmith.analysis import pinning
from lanesmith.analysis.mca import Line, Mca
from lanesmith.analysis.pricing import Priced, price, slot_floor
from lanesmith.analysis.program.trace import SAMPLE_LENGTH, Region, Sample
from lanesmith.cores import Core
from lanesmith.targets.aarch64.decode import decode

WINDOWS = 40
WORKERS = os.cpu_count() or 1

_DECODER = Lock()  # One disassembler serves every thread.


class FunctionCost(NamedTuple):
    name: str
    instructions: float
    slot_floor: float


@dataclass(frozen=True)
class Cost:
    """Of the mean call. Times are in cycles."""

    calls: int
    instructions: float
    slot_floor: float
    pinned: float | None
    board_estimate: float
    functions: Sequence[FunctionCost]  # Each without what it calls; the dearest first.
    threads: Sequence[float]  # The instructions of each; the longest first.
    code_lines: Sequence[int]


class Model:
    """A core and its llvm-mca. It prices each instruction word once."""

    def __init__(self, core: Core, mca: Mca | None) -> None:
        self.core = core
        self.mca = mca
        self._priced: dict[int, Priced] = {}
        self._pinned: dict[int, list[Line]] = {}

    def priced(self, word: int) -> Priced:
        if word not in self._priced:
            with _DECODER:
                self._priced[word] = price(decode(word), self.core)
        return self._priced[word]

    def cost(self, region: Region) -> Cost:
        instructions: Counter[str] = Counter()
        slots: Counter[str] = Counter()
        for site, runs in region.runs.items():
            instructions[site.function] += runs
            slots[site.function] += runs * self.priced(site.word).slots
        calls = region.calls
        floor = slot_floor(slots.total(), self.core) / calls
        pinned = self._pinned_cycles(region, self.mca) / calls if self.mca else None
        return Cost(
            calls=calls,
            instructions=instructions.total() / calls,
            slot_floor=floor,
            pinned=pinned,
            board_estimate=max(floor * (self.core.floor_factor or 1), pinned or 0),
            functions=[
                FunctionCost(name, instructions[name] / calls, slot_floor(n, self.core) / calls)
                for name, n in slots.most_common()
            ],
            threads=sorted((each / calls for each in region.threads), reverse=True),
            code_lines=region.code_lines,
        )

    def _pinned_cycles(self, region: Region, mca: Mca) -> float:
        total = sum(region.threads)
        if total <= WINDOWS * SAMPLE_LENGTH:
            # So short a run is never thinned: its samples are the whole of it.
            words = [word for sample in region.samples for word in sample.words]
            return mca.time_once(self._lines(words)).cycles
        windows = [sample.words for sample in spread(region.samples, total)]
        with ThreadPoolExecutor(WORKERS) as pool:
            cycles = sum(each.cycles for each in pool.map(mca.time_once, map(self._lines, windows)))
        return cycles * total / sum(map(len, windows))

    def _lines(self, words: Sequence[int]) -> list[Line]:
        for word in set(words).difference(self._pinned):
            self._pinned[word], _ = pinning.pinned([self.priced(word)], self.core)
        return [line for word in words for line in self._pinned[word]]


def spread(samples: Sequence[Sample], total: int) -> list[Sample]:
    """The sample nearest to the middle of each of `WINDOWS` equal parts of the run."""

    def nearest(start: float) -> Sample:
        return min(samples, key=lambda sample: abs(sample.start - start))

    return [nearest((part + 0.5) * total / WINDOWS - SAMPLE_LENGTH / 2) for part in range(WINDOWS)]
