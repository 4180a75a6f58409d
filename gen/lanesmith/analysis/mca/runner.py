"""Finding and running llvm-mca."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.isa.aarch64 import mca_text
from lanesmith.toolchain import limits

OLDEST_VERSION = 14

_PIECE = 6000  # Instructions in one run. Latency overrides cost llvm-mca quadratic time.
_LOOP_INSTRUCTIONS = 20_000  # Enough iterations that filling the pipeline hardly counts.
_MAX_ITERATIONS = 2000
_PROBE_LATENCY = 50
_INSTALL = "install it with: sudo apt-get install llvm (on macOS: brew install llvm)"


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
        rows = list(_rows(lines, self.overrides_latency))
        features = ["-mattr=+" + ",+".join(self.extensions)] if self.extensions else []
        outcome = _run(self.program, self.cpu, rows, iterations, *features)
        # LLVM 14 drops what it cannot parse and still succeeds, so its messages decide.
        numbers = re.findall(r"^<stdin>:(\d+):\d+: error", outcome.errors, re.MULTILINE)
        refused = {int(number) - 1: rows[int(number) - 1] for number in numbers}
        if refused:
            rows = [mca_text.NOP if index in refused else row for index, row in enumerate(rows)]
            outcome = _run(self.program, self.cpu, rows, iterations, *features)
        # It stops at the first instruction that it can parse but has no timing for.
        while unsupported := _unsupported(outcome, rows):
            refused |= unsupported
            rows = [mca_text.NOP if index in refused else row for index, row in enumerate(rows)]
            outcome = _run(self.program, self.cpu, rows, iterations, *features)
        if _figure(self.program, outcome, "Instructions") != len(lines) * iterations:
            raise LanesmithError(f"{self.program} skipped instructions: {_complaint(outcome)}")
        cycles = _figure(self.program, outcome, "Total Cycles")
        return Timed(cycles / iterations, list(refused.values()))


def find_mca(cpu: str, program: str | None = None, extensions: tuple[str, ...] = ()) -> Mca:
    """The named llvm-mca, or else the newest on PATH, with the model that it uses for `cpu`."""
    path, version = _named(program) if program is not None else _newest()
    if version[0] < OLDEST_VERSION:
        raise LanesmithError(
            f"{path} is LLVM {version[0]}, and {OLDEST_VERSION} or later is needed; {_INSTALL}"
        )
    probe = list(_rows([Line(mca_text.PROBE, _PROBE_LATENCY)], overrides_latency=True))
    outcome = _run(path, cpu, probe, 1, "-resource-pressure")
    if "not a recognized processor" in outcome.errors:
        raise LanesmithError(
            f"{path} does not know the processor {cpu!r}; "
            "correct llvm.cpu in the core file, or use a newer llvm-mca"
        )
    overrides_latency = _figure(path, outcome, "Total Cycles") >= _PROBE_LATENCY
    return Mca(
        path,
        ".".join(map(str, version)),
        cpu,
        _model(outcome.output),
        overrides_latency,
        extensions,
    )


def _named(program: str) -> tuple[str, tuple[int, ...]]:
    path = shutil.which(program)
    if path is None:
        raise LanesmithError(f"cannot find the program {program!r}; {_INSTALL}")
    version = _version(path)
    if not version:
        raise LanesmithError(f"{path} is not llvm-mca: its --version gives no LLVM version")
    return path, version


def installed() -> list[tuple[tuple[int, ...], str]]:
    """The version and path of each llvm-mca on PATH, oldest first."""
    names = ["llvm-mca"]
    for folder in os.get_exec_path():
        try:
            names += (path.name for path in Path(folder).glob("llvm-mca-[0-9]*"))
        except OSError:
            continue
    paths = {os.path.realpath(path): path for path in map(shutil.which, sorted(names)) if path}
    return sorted((version, path) for path in paths.values() if (version := _version(path)))


def _newest() -> tuple[str, tuple[int, ...]]:
    if not (working := installed()):
        raise LanesmithError(f"llvm-mca was not found; {_INSTALL}")
    version, path = working[-1]
    return path, version


def _version(path: str) -> tuple[int, ...]:
    found = re.search(r"LLVM version (\d+(?:\.\d+)*)", limits.run([path, "--version"]).output)
    return tuple(map(int, found[1].split("."))) if found else ()


def _unsupported(outcome: limits.Outcome, rows: Sequence[str]) -> dict[int, str]:
    """By index, the rows with the mnemonic that llvm-mca stopped at."""
    found = re.search(r"^note: instruction:\s+(\S+)", outcome.errors, re.MULTILINE)
    if outcome.succeeded or not found or found[1] == mca_text.NOP:
        return {}
    return {index: row for index, row in enumerate(rows) if row.split()[0] == found[1]}


def _model(report: str) -> str:
    """llvm-mca never names its model, but the model's resources carry the name."""
    resource = re.search(r"^\[[\d.]+\]\s+- (\w+?)(?:Unit\w*)?$", report, re.MULTILINE)
    prefix = resource[1] if resource else ""
    if found := re.fullmatch(r"(?:Cortex)?(A\d+)", prefix):
        return f"Cortex-{found[1]}"
    if prefix == "Cy":
        return "Cyclone"
    return f"Neoverse {prefix}" if re.fullmatch(r"[NV]\d\w*", prefix) else prefix or "unnamed"


def _rows(lines: Sequence[Line], overrides_latency: bool) -> Iterator[str]:
    current = None
    for text, latency in lines:
        if overrides_latency and latency != current:
            current = latency
            yield "// LLVM-MCA-LATENCY" + ("" if latency is None else f" {latency}")
        yield text


def _run(
    program: str, cpu: str, rows: Sequence[str], iterations: int, *more: str
) -> limits.Outcome:
    options = [f"-mtriple={mca_text.TRIPLE}", f"-mcpu={cpu}", f"-iterations={iterations}"]
    command = [program, *options, "-all-views=false", "-summary-view", *more]
    return limits.run(command, "".join(f"{row}\n" for row in rows))


def _figure(program: str, outcome: limits.Outcome, name: str) -> int:
    found = re.search(rf"^{name}:\s+(\d+)$", outcome.output, re.MULTILINE)
    if not (outcome.succeeded and found):
        raise LanesmithError(f"{program} failed: {_complaint(outcome)}")
    return int(found[1])


def _complaint(outcome: limits.Outcome) -> str:
    return " ".join(outcome.errors.split())[:400] or "it gave no reason"
