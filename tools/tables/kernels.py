"""The committed kernels' modelled figures, and what each core gains by files of its own."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lanesmith.analysis.analyze import choose, mca_for
from lanesmith.analysis.figures import measure
from lanesmith.analysis.mca.runner import Mca
from lanesmith.analysis.static.fixed_loops import Unroller
from lanesmith.analysis.static.pricing import price_all
from lanesmith.analysis.static.timeline import simulate
from lanesmith.cores import Core, built_in_cores, load_core
from lanesmith.isa.decoded import Decoded
from lanesmith.toolchain.assembler import read_source
from tools.llvm import documented_mca
from tools.paths import KERNELS
from tools.tables.markdown import count, table

BASE = KERNELS / "cortex-a72"
# The first of these to have a file of a name serves every core that has none of its own.
DEFAULTS = (BASE, KERNELS / "neoverse-n1")
CALL = "One call"
ALSO_RUN_ON = {"cortex-a55": ["cortex-a53"]}


class Cycles(NamedTuple):
    slot_floor: float
    stock: float
    pinned: float
    in_order: float | None
    board_estimate: float


class Rivals(NamedTuple):
    """A core's own file and the one that would otherwise serve, both priced for `core`."""

    path: Path
    core: str
    other: Path | None
    must_gain: bool  # All but the first form of a kernel on the SHA-2 extension.

    @property
    def timeline_gain(self) -> float:
        return 1 - timeline(self.path, self.core) / timeline(self.other, self.core)

    @property
    def gain(self) -> float:
        """By the board estimate or an in-order core's timeline, whichever shows less."""
        own, other = cycles(self.path, self.core), cycles(self.other, self.core)
        pairs = [(own.board_estimate, other.board_estimate), (own.in_order, other.in_order)]
        return min(1 - ours / theirs for ours, theirs in pairs if ours and theirs)


@cache
def _model(name: str) -> tuple[Core, Mca | None]:
    core = load_core(name)
    return core, mca_for(core, documented_mca())


@cache
def _counted(path: Path) -> tuple[str, Sequence[Decoded]]:
    """What is counted, and its instructions."""
    ((_, function),) = choose(read_source(path), load_core("cortex-a72"), ()).functions
    loops = function.loop_starts()
    if not loops:
        return CALL, function.call().instructions
    if trace := Unroller().unrolled(function):
        return CALL, trace
    unit = "Each step" if "chain" in path.name else "Each block"
    return unit, function.iteration(loops[0]).instructions


@cache
def cycles(path: Path, core: str = BASE.name) -> Cycles:
    unit, instructions = _counted(path)
    figures = measure(instructions, *_model(core), is_loop=unit != CALL)
    return Cycles._make(getattr(figures, name) for name in Cycles._fields)


@cache
def timeline(path: Path, core: str) -> float:
    """Cycles by the core file alone, which are the same with any llvm-mca."""
    unit, instructions = _counted(path)
    model = load_core(core)
    code = price_all(instructions, model)
    once = simulate(code, model).cycles
    return once if unit == CALL else (simulate(code * 3, model).cycles - once) / 2


def _otherwise_served_by(path: Path) -> Path:
    plain = re.sub("_sha[23]$", "", path.stem) + ".S"
    if path.stem.endswith("_sha3"):  # The sha2 back end's, which is the N1's where it has one.
        return next(filter(Path.exists, (each / plain for each in reversed(DEFAULTS))))
    default = next(filter(Path.exists, (each / path.name for each in DEFAULTS)), path)
    return BASE / plain if default == path else default


def rivals() -> Iterator[Rivals]:
    for path in sorted(KERNELS.glob("*/*.S")):
        if path.parent == BASE or path.parent.name not in built_in_cores("aarch64"):
            continue
        other, folder = _otherwise_served_by(path), path.parent.name
        must_gain = other.name == path.name or not path.stem.endswith("_sha2")
        for core in (folder, *ALSO_RUN_ON.get(folder, ())):
            yield Rivals(path, core, other if other.exists() else None, must_gain)


def base_row(path: Path) -> list[str]:
    found = cycles(path)
    numbers = (found.slot_floor, found.pinned, found.board_estimate)
    return [f"`{path.stem}`", _counted(path)[0], *map(count, numbers)]


def _rivals_row(each: Rivals) -> list[str]:
    sides = [cycles(path, each.core) for path in (each.other, each.path) if path]

    def cell(name: str) -> str:
        return " → ".join(count(number) for side in sides if (number := getattr(side, name)))

    return [
        f"`{each.path.parent.name}/{each.path.stem}`",
        each.core,
        _counted(each.path)[0],
        *map(cell, ("stock", "in_order", "board_estimate")),
        f"{each.gain:.1%}" if each.other else "",
    ]


def tables() -> dict[str, str]:
    base = ["Kernel", "Counted", "Slot floor", "Pinned", "Board estimate"]
    own = ["File", "Core", "Counted", "Stock", "In-order issue", "Board estimate", "Saving"]
    return {
        "a72": table(base, map(base_row, sorted(BASE.glob("*.S"))), labels=2),
        "others": table(own, map(_rivals_row, rivals()), labels=3),
    }
