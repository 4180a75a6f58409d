"""The checks that need no description, over every path of any function.

A few paths are each run whole, so their addresses are known. Otherwise states are merged where they
meet, until nothing changes: what differs becomes an unknown, as secret as either side.
"""

from collections.abc import Iterator, Sequence

from lanesmith.check import call, execute
from lanesmith.check.cpu import Cpu
from lanesmith.check.execute import Origins, Stuck, TooLong
from lanesmith.check.program import Program
from lanesmith.check.prototype import MAX_ARGUMENTS, Argument
from lanesmith.check.terms import Pool, Term
from lanesmith.check.verdicts import (
    ADDRESSES,
    MEMORY,
    SAVED,
    TIMING,
    Fault,
    Findings,
    Place,
    Undecided,
)

CHECKS = (TIMING, MEMORY, SAVED, ADDRESSES)
_MAX_PATHS = 16
_MAX_STEPS = 5 * execute.MAX_STEPS
_Point = tuple[Place, tuple[Place, ...]]


def explore(program: Program, entry: Place, prototype: Sequence[Argument] | None) -> Findings:
    """Without a prototype, x0 to x7 are public and all that they point at is secret."""
    pool, findings = Pool(), Findings()
    arguments = (
        [Argument(f"x{n}") for n in range(MAX_ARGUMENTS)] if prototype is None else prototype
    )
    regions = [region for each in arguments for region in call.regions_of(pool, each, None)]
    values = [call.value_of(pool, argument.name) for argument in arguments]
    cpu = call.enter(
        program, entry, values, regions, pool, strict=False, stack_arguments=prototype is None
    )
    try:
        returns = _whole_paths(cpu) or list(_merged_returns(cpu))
        if not returns:
            raise Stuck("no path returns", entry)
        for returned in returns:
            for fault in call.convention_faults(returned):
                findings.add(fault)
    except Stuck as stuck:
        findings.stop(Undecided(SAVED, f"not proved: {stuck.reason}", stuck.place))
    except Fault as fault:
        findings.stop(fault)
    else:
        findings.proved.update((TIMING, SAVED, ADDRESSES))
        if not cpu.memory.unbounded:
            findings.proved.add(MEMORY)
        elif prototype is None:
            findings.unchecked[MEMORY] = "no prototype gives the buffers' sizes; see --prototype"
        else:
            findings.unchecked[MEMORY] = "a buffer has no size, or an address is not fixed"
    for leak in cpu.memory.leaks:
        findings.add(leak)
    return findings


def _whole_paths(start: Cpu) -> list[Cpu]:
    """Empty if there are too many, or if the arguments decide how often a loop goes round."""
    returns, waiting = [], [(start.fork(), frozenset[_Point]())]
    while waiting:
        cpu, choices = waiting.pop()
        try:
            branch = execute.run(cpu, Origins(cpu.pool))
        except TooLong:
            return []
        if branch is None:
            returns.append(cpu)
            continue
        point = (cpu.place, cpu.calls)
        if point in choices or len(returns) + len(waiting) + 2 > _MAX_PATHS:
            return []
        for taken in (True, False):
            execute.follow(other := cpu.fork(), branch, taken)
            waiting.append((other, choices | {point}))
    return returns


def _merged_returns(start: Cpu) -> Iterator[Cpu]:
    states: dict[_Point, Cpu] = {(start.place, ()): start}
    waiting = set(states)
    steps = 0
    while waiting:
        waiting.remove(point := min(waiting))
        cpu = states[point].fork()
        while not (branch := execute.step(cpu)) and not cpu.has_returned:
            steps += 1
        if (steps := steps + 1) > _MAX_STEPS:
            raise Stuck(f"its paths take over {_MAX_STEPS:,} instructions to follow", cpu.place)
        if branch is None:
            yield cpu
            continue
        for taken in (True, False):
            if branch.condition.value in (None, taken):
                arrival = cpu.fork()
                execute.follow(arrival, branch, taken)
                point = (arrival.place, arrival.calls)
                if point not in states or _merge(states[point], arrival):
                    states.setdefault(point, arrival)
                    waiting.add(point)


def _merge(state: Cpu, arrival: Cpu) -> bool:
    """Make `state` stand for `arrival` too. True if it had to change."""
    prefix = f"merged at {state.place}, {state.calls}: "
    changes = 0

    def merged(where: object, old: Term, new: Term) -> Term:
        nonlocal changes
        if old is new:
            return old
        result = state.pool.variable(f"{prefix}{where}", old.width, max(old.taint, new.taint))
        changes += result is not old
        return result

    def merged_all(name: str, old: Sequence[Term], new: Sequence[Term]) -> list[Term]:
        return [merged((name, i), *pair) for i, pair in enumerate(zip(old, new, strict=True))]

    state.x = merged_all("x", state.x, arrival.x)
    state.flags = merged_all("flags", state.flags, arrival.flags)
    state.v = [merged_all(f"v{n}", old, arrival.v[n]) for n, old in enumerate(state.v)]
    memory = state.memory
    for cell in sorted({*memory.written, *arrival.memory.written}):
        old, new = (each.read(*cell, 1)[0] for each in (memory, arrival.memory))
        memory.written[cell] = merged(cell, old, new)
    memory.writers = arrival.memory.writers | memory.writers
    memory.accesses = []
    return changes > 0
