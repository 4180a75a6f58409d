"""The manual's page on speed, and the record of the run behind its SHA2 tables."""

import json
from collections.abc import Sequence
from pathlib import Path

from lanesmith.analysis.analyze import mca_for
from lanesmith.analysis.trace.costs import Model
from lanesmith.bench import signing
from lanesmith.bench.boards import BOARDS
from lanesmith.bench.instances import choose
from lanesmith.cores import load_core
from lanesmith.files import read_text, write_texts
from tools import speed_cores, speed_sha2, speed_shake
from tools.markdown import fill

# The tables of each part, which can be rewritten without the others.
PARTS = {
    "cores": speed_cores.TABLES,
    "shake": speed_shake.TABLES,
    "sha2": speed_sha2.TABLES,
}

_MAX_PAGE_BYTES = 1 << 20


def write_page(
    path: Path,
    record_path: Path,
    parts: Sequence[str],
    progress: signing.Progress,
    only: Sequence[str] = (),
) -> None:
    """`only` names instances to take in place of each part's own."""
    # Missing markers should be found before minutes of work, and edits made meanwhile kept.
    fill(read_text(path, _MAX_PAGE_BYTES), {name: "" for part in parts for name in PARTS[part]})
    tables: dict[str, str] = {}
    files = {}
    if "cores" in parts:
        instances = choose(only or speed_cores.INSTANCES)
        tables |= speed_cores.tables(instances, [*map(_model, BOARDS)], progress)
    if "shake" in parts:
        instances = choose(only or speed_shake.INSTANCES)
        tables |= speed_shake.tables(instances, _model(signing.CORE), progress)
    if "sha2" in parts:
        found, record = speed_sha2.run(choose(only or ["sha2"]), _model(signing.CORE), progress)
        tables |= found
        files[record_path] = json.dumps(record, indent=1) + "\n"
    write_texts({path: fill(read_text(path, _MAX_PAGE_BYTES), tables), **files})


def _model(name: str) -> Model:
    core = load_core(name)
    return Model(core, mca_for(core))
