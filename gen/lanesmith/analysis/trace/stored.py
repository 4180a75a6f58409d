"""Traces of programs that always do the same, kept for as long as the program and the counter."""

import gzip
import inspect
import pickle
from collections.abc import Sequence
from pathlib import Path

from lanesmith.analysis.trace import counts, qemu, symbols, tracers
from lanesmith.isa.registry import GUESTS
from lanesmith.toolchain.cache import cached, fingerprint


def count_once(command: qemu.Command, functions: Sequence[str]) -> tuple[list[counts.Region], str]:
    """As `qemu.count`. No core's prices are in a trace, so one serves them all."""
    modules = (qemu, symbols, counts, tracers)
    headers = (guest.header for guest in GUESTS.values())
    method = [*tracers.SOURCES, *headers, *(Path(inspect.getfile(module)) for module in modules)]
    contents = (path.read_bytes() for path in (command.program, *method))
    key = fingerprint(repr((command, functions)), *contents)

    def store(folder: Path) -> None:
        found = pickle.dumps(qemu.count(command, functions))
        (folder / "counts.gz").write_bytes(gzip.compress(found, compresslevel=1))

    stored = (cached(f"traces/{key}", store) / "counts.gz").read_bytes()
    regions, output = pickle.loads(gzip.decompress(stored))
    return regions, output
