"""When, and on which pipe, each instruction runs, by the core file alone.

Instructions take dispatch slots in order while the reorder buffer has room. Each then gets the
first free cycle of one of its pipes once its inputs are ready, so older ones go first. Unlike
llvm-mca, this sees the slots, and so it never beats a true bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanesmith.analysis.pricing import Priced, Work
from lanesmith.cores import Core


class Booking(NamedTuple):
    pipe: str
    start: int
    cycles: int


class Passage(NamedTuple):
    """One instruction's way through the core. All but the first are cycles."""

    first_slot: int  # Slots are numbered on from cycle to cycle.
    dispatched: int
    ready: int  # When it is dispatched and has its inputs.
    done: int
    bookings: tuple[Booking, ...]


@dataclass(frozen=True)
class Timeline:
    passages: Sequence[Passage]
    cycles: int


class _Value(NamedTuple):
    ready: int
    timing_class: str | None = None
    ready_as_accumulator: int = 0  # For an instruction of the same class.


def simulate(code: Sequence[Priced], core: Core) -> Timeline:
    """One pass from an empty pipeline."""
    pipes, values = _Pipes(core), dict[str, _Value]()
    passages: list[Passage] = []
    retired: list[int] = []
    slot = 0
    for index, priced in enumerate(code):
        if index >= core.reorder_buffer:
            slot = max(slot, retired[index - core.reorder_buffer] * core.dispatch_width)
        dispatched = (slot + priced.slots - 1) // core.dispatch_width
        passage = Passage(slot, dispatched, *_execute(priced, dispatched, pipes, values))
        slot += priced.slots
        passages.append(passage)
        retired.append(max([passage.done, *retired[-1:]]))
    return Timeline(passages, max(retired, default=0))


class _Pipes:
    def __init__(self, core: Core) -> None:
        # From each busy cycle to a later one, with none free between them.
        self._busy: dict[str, dict[int, int]] = {pipe: {} for pipe in core.pipes}

    def book(self, work: Work, earliest: int) -> Booking:
        # Arm documents no rule for a tie. Taking the less used pipe stays close to llvm-mca.
        start, _, pipe = min(
            (self._first_gap(pipe, earliest, work.cycles), len(self._busy[pipe]), pipe)
            for pipe in work.pipes
        )
        end = start + work.cycles
        self._busy[pipe].update(dict.fromkeys(range(start, end), end))
        return Booking(pipe, start, work.cycles)

    def _first_gap(self, pipe: str, earliest: int, cycles: int) -> int:
        busy = self._busy[pipe]
        start = end = earliest
        while end < start + cycles:
            if end in busy:
                start = end = busy[end]
            else:
                end += 1
        return start


def _execute(
    priced: Priced, dispatched: int, pipes: _Pipes, values: dict[str, _Value]
) -> tuple[int, int, tuple[Booking, ...]]:
    """Books its pipes and publishes its results. Returns the last three fields of its passage."""
    effects = priced.instruction.effects
    ready = max([dispatched, *(values[name].ready for name in effects.reads if name in values)])
    if effects.accumulator is not None and (held := values.get(effects.accumulator)):
        forwarded = held.timing_class == priced.timing_class
        ready = max(ready, held.ready_as_accumulator if forwarded else held.ready)

    advances = bool(effects.advances and priced.work)
    bookings: list[Booking] = []
    issued = ready
    for work in priced.work[: -1 if advances else None]:
        bookings.append(pipes.book(work, issued))
        issued = bookings[-1].start
    result = _Value(
        issued + priced.latency, priced.timing_class, issued + priced.accumulate_latency
    )
    done = max(dispatched + 1, result.ready)

    if advances:  # The new pointer does not wait for the data.
        inputs = (values[name].ready for name in effects.advances if name in values)
        bookings.append(pipes.book(priced.work[-1], max([dispatched, *inputs])))
        values[effects.advances[0]] = _Value(bookings[-1].start + priced.advance_latency)
        done = max(done, values[effects.advances[0]].ready)
    values.update(dict.fromkeys(effects.writes, result))
    return ready, max([done, *(each.start + each.cycles for each in bookings)]), tuple(bookings)
