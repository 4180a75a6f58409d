"""The ways to overlap one loop that are worth timing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil

from lanesmith.ir.graph import Loop, Node, Role
from lanesmith.passes.context import Context
from lanesmith.passes.opt.invariants import invariants
from lanesmith.passes.order import as_written, is_fetch, pressure
from lanesmith.passes.sched import critical_path
from lanesmith.passes.sched.software_pipeline.stages import Stages, keeps_memory_order, with_copies
from lanesmith.passes.stack_slots import slot_of
from lanesmith.targets.base import tied_operand

# (Iterations in flight, the share of a period by which the first stage starts late.) With one in
# flight the loop is only rotated, which takes no more registers and lets the scheduler mix the
# end of one iteration with the start of the next.
_CUTS = (
    *((Fraction(1), Fraction(eighths, 8)) for eighths in (0, 2, 4, 6, 7)),
    *((Fraction(n, 2), Fraction(half, 2)) for n in (3, 4, 6) for half in (0, 1)),
    *((Fraction(n), Fraction(0)) for n in (4, 5, 6)),
)
_SPARE = (1, 5)  # Registers that the invariants leave free, for the allocator and the scheduler.


def plans(nodes: Sequence[Node], loop: Loop, context: Context) -> Iterator[Stages]:
    """Each fits the registers, and keeps the order of accesses that may meet."""
    nodes = _fetching_once(nodes, loop)
    fixed = _invariant_fetches(nodes, loop)
    for order in (critical_path.quick(nodes, context), as_written(nodes)):
        if set(order) != set(nodes):  # It spills.
            continue
        for in_flight, delay in _CUTS:
            found: list[Stages] = []
            for spare in _SPARE:
                plan = _keeping_most(order, fixed, (in_flight, delay), loop, context, spare)
                if (
                    plan
                    and _suits_count(plan)
                    and all(plan.invariants != p.invariants for p in found)
                ):
                    found.append(plan)
            yield from found


def _suits_count(plan: Stages) -> bool:
    """The checker's induction takes two stages, of which the first stores nothing. Such a loop
    also needs no second copy for small counts."""
    if isinstance(plan.loop.count, int):
        return plan.ahead < plan.loop.count
    stores = (node for node in plan.order if node.op.role is Role.STORE)
    return plan.ahead <= 1 and all(plan.stage[node] == plan.ahead for node in stores)


def _keeping_most(
    order: Sequence[Node],
    fixed: Sequence[Node],
    cut: tuple[Fraction, Fraction],
    loop: Loop,
    context: Context,
    spare: int,
) -> Stages | None:
    count = min(len(fixed), context.capacity - spare)
    while count >= 0:
        kept = set(fixed[:count])
        moving = [node for node in order if node not in kept]
        period = ceil(len(moving) / cut[0])
        times = {node: i + int(cut[1] * period) for i, node in enumerate(moving)}
        plan = Stages(with_copies(times, period, context.rules), period, loop, context.rules)
        if not plan.carried or len(plan.carried) >= context.capacity:
            return None
        free = context.capacity - max(pressure(plan.body().nodes))
        if free >= (spare if count else 0):
            return plan if keeps_memory_order(times, period, loop) else None
        count = max(0, count - (spare - free)) if count else -1
    return None


def _invariant_fetches(nodes: Sequence[Node], loop: Loop) -> list[Node]:
    """Fetches that give the same in every iteration and are not overwritten.

    Those that would take stack come first, and then the most read.
    """
    fixed = invariants(nodes, loop) - set(map(tied_operand, nodes))
    reads = Counter(arg for node in nodes for arg in node.args if arg in fixed and is_fetch(arg))
    return sorted(reads, key=lambda node: (slot_of(node) is None, -reads[node]))


def _fetching_once(nodes: Sequence[Node], loop: Loop) -> list[Node]:
    """A value that stays in a register needs only one of its fetches."""
    fixed = set(_invariant_fetches(nodes, loop))
    first: dict[object, Node] = {}
    rebuilt: dict[Node, Node] = {}
    for node in nodes:
        key = (node.shape, node.immediate, node.buffer) if node in fixed else node
        rebuilt[node] = first.setdefault(key, node.with_args(rebuilt[arg] for arg in node.args))
    return list(first.values())
