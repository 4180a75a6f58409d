"""The committed kernels' modelled figures. Run it to rewrite docs/kernel-figures.md."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from kernels import catalogue
from lanesmith.analysis.analyze import chosen_functions, mca_for
from lanesmith.analysis.figures import measure
from lanesmith.analysis.static.fixed_loops import Unroller
from lanesmith.analysis.static.pricing import price_all
from lanesmith.analysis.static.timeline import simulate
from lanesmith.cores import load_core
from lanesmith.toolchain.assembler import read_source
from support.paths import KERNELS, ROOT
from support.tools import DOCUMENTED_LLVM, has_documented_llvm, llvm_mca
from tools.markdown import fill, table

PAGE = ROOT / "docs" / "kernel-figures.md"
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
    def own(self):
        return cycles(self.path, self.core)

    @property
    def base(self):
        return cycles(self.other, self.core) if self.other else None

    @property
    def timeline_gain(self):
        return 1 - timeline(self.path, self.core) / timeline(self.other, self.core)

    @property
    def gain(self):
        """By the board estimate or an in-order core's timeline, whichever shows less."""
        pairs = [
            (self.own.board_estimate, self.base.board_estimate),
            (self.own.in_order, self.base.in_order),
        ]
        return min(1 - own / base for own, base in pairs if own)


@cache
def _model(name):
    core = load_core(name)
    return core, mca_for(core, llvm_mca())


@cache
def _counted(path):
    """What is counted, and its instructions."""
    ((_, function),) = chosen_functions(read_source(path), ())
    loops = function.loop_starts()
    if not loops or (trace := Unroller().unrolled(function)):
        return CALL, trace if loops else function.call().instructions
    unit = "Each step" if "chain" in path.name else "Each block"
    return unit, function.iteration(loops[0]).instructions


@cache
def cycles(path, core="cortex-a72"):
    unit, instructions = _counted(path)
    figures = measure(instructions, *_model(core), is_loop=unit != CALL)
    return Cycles._make(getattr(figures, name) for name in Cycles._fields)


@cache
def timeline(path, core):
    """Cycles by the core file alone, which are the same with any llvm-mca."""
    unit, instructions = _counted(path)
    model = load_core(core)
    code = price_all(instructions, model)
    once = simulate(code, model).cycles
    return once if unit == CALL else (simulate(code * 3, model).cycles - once) / 2


def _otherwise_served_by(variant):
    path, plain = variant.path, f"{variant.kernel}.S"
    if path.stem.endswith("_sha3"):  # The sha2 back end's, which is the N1's where it has one.
        return next(filter(Path.exists, (each / plain for each in reversed(DEFAULTS))))
    default = next(filter(Path.exists, (each / path.name for each in DEFAULTS)), path)
    return BASE / plain if default == path else default


def rivals():
    for variant in catalogue.committed():
        path, folder = variant.path, variant.path.parent
        if folder == BASE:
            continue
        base = _otherwise_served_by(variant)
        must_gain = base.name == path.name or not path.stem.endswith("_sha2")
        for core in (folder.name, *ALSO_RUN_ON.get(folder.name, ())):
            yield Rivals(path, core, base if base.exists() else None, must_gain)


def base_row(path):
    found = cycles(path)
    numbers = (found.slot_floor, found.pinned, found.board_estimate)
    return [f"`{path.stem}`", _counted(path)[0], *(f"{number:,.0f}" for number in numbers)]


def _rivals_row(each):
    def cell(name):
        numbers = (getattr(side, name) for side in (each.base, each.own) if side)
        return " → ".join(f"{number:,.0f}" for number in numbers if number)

    return [
        f"`{each.path.parent.name}/{each.path.stem}`",
        each.core,
        _counted(each.path)[0],
        *map(cell, ("stock", "in_order", "board_estimate")),
        f"{each.gain:.1%}" if each.base else "",
    ]


def current_page():
    base = ["Kernel", "Counted", "Slot floor", "llvm-mca, pinned", "Board estimate"]
    own = ["File", "On", "Counted", "llvm-mca, stock", "In-order issue", "Board estimate", "Gain"]
    tables = {
        "a72": table(base, map(base_row, sorted(BASE.glob("*.S"))), labels=2),
        "others": table(own, map(_rivals_row, rivals()), labels=3),
    }
    return fill(PAGE.read_text(encoding="utf-8"), tables)


if __name__ == "__main__":
    if not has_documented_llvm():
        raise SystemExit(f"the manual's figures need llvm-mca {DOCUMENTED_LLVM}")
    PAGE.write_text(current_page(), encoding="utf-8")
