"""The search over instruction selection: which trades of latency for length to make.

Each trade in turn is put through the passes with a quick schedule, and stays if the kernel gains.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from lanesmith.errors import LanesmithError
from lanesmith.ir.graph import Kernel, walk
from lanesmith.passes.context import Context, Trade, slots
from lanesmith.passes.opt.fold import fold
from lanesmith.passes.opt.trades import offered
from lanesmith.passes.sched import critical_path
from lanesmith.passes.sched.dependence_graph import Problem
from lanesmith.passes.sched.simulator import cycles
from lanesmith.pipeline.lowering import passes

_ITERATIONS = 16  # What a loop is taken to run.
_MARGIN = Fraction(9, 8)  # Over our simulation, since llvm-mca finds multiplying code slower.


class _Cost(NamedTuple):
    floor: Fraction | float  # Cycles to dispatch it, times the core's factor.
    simulated: Fraction | float  # Cycles that pipes and latency need, with the margin.


def _shortest(description: Kernel, context: Context) -> tuple[Trade, ...]:
    chosen: tuple[Trade, ...] = ()
    best = _cost(description, context)
    for trade in offered(fold(list(description.nodes()), context)):
        trial = _cost(description, replace(context, trades=(*chosen, trade)))
        if trial.floor < best.floor and max(trial) <= max(best):
            chosen, best = (*chosen, trade), trial
    return chosen


SELECTIONS: Mapping[str, Callable[[Kernel, Context], tuple[Trade, ...]]] = {
    "direct": lambda _description, _context: (),
    "shortest": _shortest,
}


def fastest(descriptions: Mapping[str, Kernel], context: Context) -> str:
    """Of several descriptions of one function."""
    if len(descriptions) == 1:
        return next(iter(descriptions))
    return min(descriptions, key=lambda name: max(_cost(descriptions[name], context)))


def _cost(kernel: Kernel, context: Context) -> _Cost:
    try:
        for run in passes(critical_path.quick, start=critical_path.first_order).values():
            kernel = run(kernel, replace(context, spills=True))
    except LanesmithError:  # Another choice, or the user's schedule, may keep within the limits.
        return _Cost(inf, inf)
    core = context.core
    floor = simulated = Fraction()
    for block, loop in walk(kernel.regions):
        runs = loop.times(defaultdict(lambda: _ITERATIONS)) if loop else 1
        floor += Fraction(runs * sum(slots(n, core) for n in block.nodes), core.dispatch_width)
        simulated += runs * cycles(Problem(block.nodes, core))
    return _Cost(floor * Fraction(core.floor_factor or 1), simulated * _MARGIN)
