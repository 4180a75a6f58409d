"""When, and on which pipe, each instruction runs, by the core file alone.

Instructions take dispatch slots in order while the reorder buffer has room. Each then gets the
first free cycle of one of its pipes once its inputs are ready, so older ones go first. Unlike
llvm-mca, this sees the slots, and so it never beats a true bound.

In an in-order core, an instruction takes its slots only once it can start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanesmith.analysis.static.pricing import Priced, Work
from lanesmith.cores import Core
from lanesmith.cores.issue import InOrderIssue


class Reservation(NamedTuple):
    pipe: str
    start: int
    cycles: int


class Passage(NamedTuple):
    """One instruction's way through the core. All but the first are cycles."""

    first_slot: int  # Slots are numbered on from cycle to cycle.
    dispatched: int  # In an in-order core, when it becomes the next in line.
    ready: int  # When it is dispatched and has its inputs.
    done: int
    reservations: tuple[Reservation, ...]


@dataclass(frozen=True)
class Timeline:
    passages: Sequence[Passage]
    cycles: int


class _Value(NamedTuple):
    ready: int
    forwarding: str | None = None
    ready_as_accumulator: int = 0  # For an instruction with the same `forwarding`.


def simulate(code: Sequence[Priced], core: Core) -> Timeline:
    """One pass from an empty pipeline."""
    passages = (_in_order if core.in_order else _out_of_order)(code, core)
    return Timeline(passages, max((passage.done for passage in passages), default=0))


def _in_order(code: Sequence[Priced], core: Core) -> list[Passage]:
    pipes, values, stage = Pipes(core), dict[str, _Value](), InOrderIssue(core)
    passages = []
    for priced in code:
        next_in_line = stage.cycle
        ready = _ready(priced, next_in_line, values)
        start = stage.earliest(priced.claim, ready)
        if priced.work:
            start = pipes.offer(priced.work[0], start).start
        slot = stage.take(priced.claim, start)
        _, done, reservations = _execute(priced, start, pipes, values)
        passages.append(Passage(slot, next_in_line, ready, done, reservations))
    return passages


def _out_of_order(code: Sequence[Priced], core: Core) -> list[Passage]:
    pipes, values = Pipes(core), dict[str, _Value]()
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
    return passages


class Pipes:
    def __init__(self, core: Core) -> None:
        # From each busy cycle to a later one, with none free between them.
        self._busy: dict[str, dict[int, int]] = {pipe: {} for pipe in core.pipes}

    def offer(self, work: Work, earliest: int) -> Reservation:
        # Arm documents no rule for a tie. Taking the less used pipe stays close to llvm-mca.
        start, _, pipe = min(
            (self._first_gap(pipe, earliest, work.cycles), len(self._busy[pipe]), pipe)
            for pipe in work.pipes
        )
        return Reservation(pipe, start, work.cycles)

    def reserve(self, work: Work, earliest: int) -> Reservation:
        reservation = self.offer(work, earliest)
        end = reservation.start + reservation.cycles
        self._busy[reservation.pipe].update(dict.fromkeys(range(reservation.start, end), end))
        return reservation

    def _first_gap(self, pipe: str, earliest: int, cycles: int) -> int:
        busy = self._busy[pipe]
        start = end = earliest
        while end < start + cycles:
            if end in busy:
                start = end = busy[end]
            else:
                end += 1
        return start


def _ready(priced: Priced, dispatched: int, values: dict[str, _Value]) -> int:
    inputs = [values[name].ready + early for name, early in priced.needs if name in values]
    accumulator = priced.instruction.effects.accumulator
    if accumulator is not None and (held := values.get(accumulator)):
        forwarded = held.forwarding == priced.forwarding
        inputs.append(held.ready_as_accumulator if forwarded else held.ready)
    return max([dispatched, *inputs])


def _execute(
    priced: Priced, dispatched: int, pipes: Pipes, values: dict[str, _Value]
) -> tuple[int, int, tuple[Reservation, ...]]:
    """Reserves its pipes and publishes its results. Returns its passage's last three fields."""
    effects = priced.instruction.effects
    ready = _ready(priced, dispatched, values)
    advances = bool(effects.advances and priced.work)
    reservations: list[Reservation] = []
    issued = ready
    for work in priced.work[: -1 if advances else None]:
        reservations.append(pipes.reserve(work, issued))
        issued = reservations[-1].start
    result = _Value(issued + priced.latency, priced.forwarding, issued + priced.accumulate_latency)
    done = max(dispatched + 1, result.ready)

    if advances:  # The new pointer does not wait for the data.
        inputs = (values[name].ready for name in effects.advances if name in values)
        reservations.append(pipes.reserve(priced.work[-1], max([dispatched, *inputs])))
        values[effects.advances[0]] = _Value(reservations[-1].start + priced.advance_latency)
        done = max(done, values[effects.advances[0]].ready)
    values.update(dict.fromkeys(effects.writes, result))
    for name in effects.clobbers:
        values.pop(name, None)
    return (
        ready,
        max([done, *(each.start + each.cycles for each in reservations)]),
        tuple(reservations),
    )
