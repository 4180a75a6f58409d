"""llvm-mca's time for stretches of a trace. It is slow to find, so it is kept."""

import inspect
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lanesmith.analysis.mca.runner import Line, Mca, Timed
from lanesmith.toolchain.cache import cached, fingerprint

WORKERS = os.cpu_count() or 1


def time_each(stretches: Sequence[Sequence[Line]], mca: Mca) -> Timed:
    """The sum over the stretches, each from an empty pipeline."""

    def store(folder: Path) -> None:
        with ThreadPoolExecutor(WORKERS) as pool:
            timed = list(pool.map(mca.time_once, stretches))
        refused = sorted({text for each in timed for text in each.refused})
        total = Timed(sum(each.cycles for each in timed), refused)
        (folder / "timed.json").write_text(json.dumps(total))

    method = Path(inspect.getfile(Mca)).read_bytes()
    key = fingerprint(repr(mca), method, *map(json.dumps, stretches))
    return Timed(*json.loads((cached(f"timings/{key}", store) / "timed.json").read_text()))
