"""The two versions of a piece of code that llvm-mca times: stock, and pinned to the real core."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

from lanesmith.analysis.mca import Line
from lanesmith.analysis.pricing import Priced
from lanesmith.cores import Core
from lanesmith.targets.aarch64 import mca_text


class Correction(NamedTuple):
    mnemonic: str
    timed_as: str


def stock(code: Iterable[Priced]) -> list[Line]:
    return [Line(mca_text.plain(priced.instruction)) for priced in code]


def pinned(
    code: Iterable[Priced],
    core: Core,
    *,
    overrides_latency: bool = True,
    refused: Container[str] = (),
) -> tuple[list[Line], Counter[Correction]]:
    """Only what llvm-mca will obey is corrected, since reports list the corrections."""
    lines: list[Line] = []
    corrections: Counter[Correction] = Counter()
    for priced in code:
        instruction = priced.instruction
        text, timed_as = mca_text.plain(instruction), None
        if text in refused:
            lines.append(Line(text))
        elif stand_in := _stand_in(priced, core):
            lines.append(stand_in)
            timed_as = stand_in.text.split()[0]
        elif halves := mca_text.split_store(instruction):
            # llvm-mca would make the pointer wait for the stored data.
            lines += map(Line, halves)
            timed_as = f"{instruction.mnemonic} + add"
        else:
            latency = _latency(priced, core) if overrides_latency else None
            lines.append(Line(text, latency))
            timed_as = f"latency {latency}" if latency else None
        if timed_as:
            corrections[Correction(instruction.mnemonic, timed_as)] += 1
    return lines, corrections


def _latency(priced: Priced, core: Core) -> int | None:
    wanted = core.llvm is not None and core.llvm.override_latencies
    is_vector = (priced.timing_class or "").startswith(("vector", "float"))
    return priced.latency if wanted and is_vector else None


def _stand_in(priced: Priced, core: Core) -> Line | None:
    if core.llvm is None or priced.timing_class is None:
        return None
    timing = core.timing(priced.timing_class)
    for stand_in in core.llvm.stand_ins:
        if priced.instruction.mnemonic in stand_in.replaces and stand_in.imitates(timing):
            text = mca_text.stand_in(priced.instruction, stand_in.mnemonic)
            latency = timing.latency_of(priced.instruction.mnemonic)
            return Line(text, None if latency == stand_in.latency else latency) if text else None
    return None
