"""Running llvm-mca."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.isa.decoder import McaTarget
from lanesmith.toolchain import limits

_PIECE = 6000  # Instructions in one run. Latency overrides cost llvm-mca quadratic time.
_LOOP_INSTRUCTIONS = 20_000  # Enough iterations that filling the pipeline hardly counts.
_MAX_ITERATIONS = 2000


class Line(NamedTuple):
    text: str
    latency: int | None = None  # In place of the model's own.


class Timed(NamedTuple):
    cycles: float
    refused: Sequence[str]  # Instructions that llvm-mca does not accept, which were timed as nop.


@dataclass(frozen=True)
class Mca:
    program: str
    version: str
    target: McaTarget
    cpu: str
    scheduling_model: str  # The model that answers to `cpu`, often another core's.
    overrides_latency: bool
    extensions: tuple[str, ...] = ()

    def time_once(self, lines: Sequence[Line]) -> Timed:
        """One pass from an empty pipeline. Long code is timed in pieces, which are added up."""
        starts = range(0, len(lines), _PIECE)
        pieces = [self._time(lines[start : start + _PIECE], 1) for start in starts]
        refused = [text for piece in pieces for text in piece.refused]
        return Timed(sum(piece.cycles for piece in pieces), refused)

    def time_loop(self, lines: Sequence[Line]) -> Timed:
        """The mean iteration of a loop that keeps running."""
        if len(lines) > _PIECE:
            return self.time_once(lines)
        return self._time(lines, min(_MAX_ITERATIONS, _LOOP_INSTRUCTIONS // len(lines)))

    def _time(self, lines: Sequence[Line], iterations: int) -> Timed:
        rows = list(input_rows(lines, self.overrides_latency))
        features = ["-mattr=+" + ",+".join(self.extensions)] if self.extensions else []
        outcome = run(self.program, self.target, self.cpu, rows, iterations, *features)
        # LLVM 14 drops what it cannot parse and still succeeds, so its messages decide.
        numbers = re.findall(r"^<stdin>:(\d+):\d+: error", outcome.errors, re.MULTILINE)
        refused = {int(number) - 1: rows[int(number) - 1] for number in numbers}
        if refused:
            rows = [self.target.nop if index in refused else row for index, row in enumerate(rows)]
            outcome = run(self.program, self.target, self.cpu, rows, iterations, *features)
        # It stops at the first instruction that it can parse but has no timing for.
        while unsupported := _unsupported(outcome, rows, self.target.nop):
            refused |= unsupported
            rows = [self.target.nop if index in refused else row for index, row in enumerate(rows)]
            outcome = run(self.program, self.target, self.cpu, rows, iterations, *features)
        if summary_figure(self.program, outcome, "Instructions") != len(lines) * iterations:
            raise LanesmithError(f"{self.program} skipped instructions: {_complaint(outcome)}")
        cycles = summary_figure(self.program, outcome, "Total Cycles")
        return Timed(cycles / iterations, list(refused.values()))


def _unsupported(outcome: limits.Outcome, rows: Sequence[str], nop: str) -> dict[int, str]:
    """By index, the rows with the mnemonic that llvm-mca stopped at."""
    found = re.search(r"^note: instruction:\s+(\S+)", outcome.errors, re.MULTILINE)
    if outcome.succeeded or not found or found[1] == nop:
        return {}
    return {index: row for index, row in enumerate(rows) if row.split()[0] == found[1]}


def input_rows(lines: Sequence[Line], overrides_latency: bool) -> Iterator[str]:
    current = None
    for text, latency in lines:
        if overrides_latency and latency != current:
            current = latency
            yield "// LLVM-MCA-LATENCY" + ("" if latency is None else f" {latency}")
        yield text


def run(
    program: str, target: McaTarget, cpu: str, rows: Sequence[str], iterations: int, *more: str
) -> limits.Outcome:
    options = [f"-mtriple={target.triple}", f"-mcpu={cpu}", f"-iterations={iterations}"]
    command = [program, *options, "-all-views=false", "-summary-view", *more]
    return limits.run(command, "".join(f"{row}\n" for row in rows))


def summary_figure(program: str, outcome: limits.Outcome, name: str) -> int:
    found = re.search(rf"^{name}:\s+(\d+)$", outcome.output, re.MULTILINE)
    if not (outcome.succeeded and found):
        raise LanesmithError(f"{program} failed: {_complaint(outcome)}")
    return int(found[1])


def _complaint(outcome: limits.Outcome) -> str:
    return " ".join(outcome.errors.split())[:400] or "it gave no reason"
