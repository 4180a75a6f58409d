"""Bounds that follow from which pipes can do which work."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lanesmith.analysis.static.pricing import Work

_MAX_SETS = 256  # Real cores have a dozen. Leaving sets out can only weaken the bound.

Demand = Mapping[frozenset[str], int]


def pipe_bounds(work: Iterable[Work], pipes: Sequence[str]) -> dict[tuple[str, ...], float]:
    """For each set of pipes, the cycles that it needs for the work that can go nowhere else."""
    bounds = {
        tuple(pipe for pipe in pipes if pipe in group): cycles
        for group, cycles in _bounds(_demand(work)).items()
    }
    order = sorted(bounds, key=lambda group: (pipes.index(group[-1]), len(group), group))
    return {group: bounds[group] for group in order}


def pipe_load(work: Iterable[Work], pipes: Sequence[str]) -> dict[str, float]:
    """Each pipe's busy cycles when the work is spread as evenly as it can be."""
    load = dict.fromkeys(pipes, 0.0)
    demand = _demand(work)
    while demand:
        bounds = _bounds(demand)
        busiest = max(bounds, key=bounds.__getitem__)
        load.update(dict.fromkeys(busiest, bounds[busiest]))
        demand = _demand(
            Work(tuple(group - busiest), cycles)
            for group, cycles in demand.items()
            if group - busiest
        )
    return load


def _demand(work: Iterable[Work]) -> Demand:
    demand: Counter[frozenset[str]] = Counter()
    for pipes, cycles, *_ in work:
        demand[frozenset(pipes)] += cycles
    return demand


def _bounds(demand: Demand) -> dict[frozenset[str], float]:
    groups = list(demand)
    for group in groups:  # The list grows: sets that share a pipe also bind together.
        for other in demand:
            if group & other and group | other not in groups and len(groups) < _MAX_SETS:
                groups.append(group | other)
    return {
        group: sum(cycles for pipes, cycles in demand.items() if pipes <= group) / len(group)
        for group in groups
    }
