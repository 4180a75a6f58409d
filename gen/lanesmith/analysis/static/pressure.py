"""How many registers hold a value that the code still needs."""

from collections.abc import Sequence
from typing import NamedTuple

from lanesmith.isa.aarch64.decode import Decoded


class Pressure(NamedTuple):
    vector: int
    general: int


CAPACITY = Pressure(vector=32, general=31)


def register_pressure(instructions: Sequence[Decoded], *, is_loop: bool = False) -> list[Pressure]:
    """At each instruction: those live before it, or those live after it, whichever are more.

    A result that nothing here reads counts only where it is written.
    """
    live: set[str] = set()
    pressures = []
    # A first walk finds what the next iteration reads.
    for instruction in list(reversed(instructions)) * (2 if is_loop else 1):
        effects = instruction.effects
        after = _count(live.union(effects.writes))
        live.difference_update(effects.writes)
        live.update(effects.reads, effects.advances, filter(None, [effects.accumulator]))
        pressures.append(Pressure(*map(max, after, _count(live))))
    return pressures[::-1][: len(instructions)]


def _count(names: set[str]) -> Pressure:
    banks = [name[0] for name in names]
    return Pressure(banks.count("v"), banks.count("x"))
