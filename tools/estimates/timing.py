"""The measured cycles of functions, from `stopwatch.c`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lanesmith.toolchain import compilers
from lanesmith.toolchain.assembler import Source, assemble
from lanesmith.toolchain.commands import output_of

BUFFER, POINTERS = "b", "p"

# Other work on the machine can slow a whole run of the stopwatch, so each is repeated much later.
_FEWEST_ROUNDS, _MOST_ROUNDS, _PAUSE_SECONDS = 6, 40, 0.3
_AGREEING, _AGREEMENT = 3, 1.01


class Call(NamedTuple):
    library: Path
    symbol: str
    arguments: tuple[str, ...]


class Case(NamedTuple):
    """What is measured is the cycles of `call`, less those of `shorter`, over `repeats`."""

    name: str
    unit: str
    estimate: float
    call: Call
    shorter: Call | None = None
    repeats: int = 1


def link(source: Source, library: Path) -> Path:
    code = library.with_suffix(".o")
    code.write_bytes(assemble(source))
    command: list[str | Path] = [compilers.host_gcc(), "-shared", "-nostdlib", code]
    output_of(f"link {source.path}", [*command, "-o", library])
    return library


def measure(cases: Sequence[Case]) -> list[float]:
    program = Path(__file__).with_name("stopwatch.c")
    stopwatch = compilers.build("stopwatch", compilers.host_gcc(), ["-O2", program, "-ldl"])
    calls = [call for case in cases for call in (case.call, case.shorter) if call]
    times: dict[Call, list[float]] = {call: [] for call in calls}
    for _ in range(_MOST_ROUNDS):
        for call in (unsettled := [call for call in times if not _is_settled(times[call])]):
            command: list[str | Path] = [stopwatch, call.library, call.symbol, *call.arguments]
            times[call].append(float(output_of(f"time {call.symbol}", command)))
        time.sleep(_PAUSE_SECONDS if unsettled else 0)
    least = {call: _fastest(found) for call, found in times.items()}
    return [
        (least[case.call] - (least[case.shorter] if case.shorter else 0)) / case.repeats
        for case in cases
    ]


def _fastest(times: Sequence[float]) -> float:
    """A lone low time may be a disturbed reading of the clock, so the next one counts."""
    return sorted(times)[1]


def _is_settled(times: Sequence[float]) -> bool:
    if len(times) < _FEWEST_ROUNDS:
        return False
    return sorted(times)[_AGREEING] <= _AGREEMENT * _fastest(times)
