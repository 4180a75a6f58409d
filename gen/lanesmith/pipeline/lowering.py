"""The list of passes, from a description to allocated instructions."""

from lanesmith.passes.context import BlockPass, Pass, each_block
from lanesmith.passes.isel.by_lane import multiply_by_lane
from lanesmith.passes.isel.fuse import fuse
from lanesmith.passes.isel.lazy_rotates import place_rotations
from lanesmith.passes.isel.select import select
from lanesmith.passes.limits import foreseeing_spills, require_frame, require_stack
from lanesmith.passes.opt.fold import fold
from lanesmith.passes.opt.hoist import hoist
from lanesmith.passes.opt.reassociate import reassociate
from lanesmith.passes.opt.trades import factor_rotations, pack_constants
from lanesmith.passes.regalloc.allocate import allocate
from lanesmith.passes.regalloc.promote_slots import hold
from lanesmith.passes.regalloc.recolor import leaving_room
from lanesmith.passes.regalloc.rematerialize import refetch
from lanesmith.passes.regalloc.spill import spill
from lanesmith.passes.regalloc.spill_invariants import park
from lanesmith.passes.regalloc.two_address import choose_overwritten
from lanesmith.passes.sched.exact.refine import refining
from lanesmith.passes.sched.merge_partitions import weave
from lanesmith.passes.sched.min_pressure import tighten
from lanesmith.passes.sched.software_pipeline.choice import overlapping, unless_slower


def passes(
    schedule: BlockPass, *, start: BlockPass | None = None, solves: bool = False
) -> dict[str, Pass]:
    """`start` gives the order from which a slow schedule sets out."""
    placing = {
        "hold": hold,
        "schedule": each_block(unless_slower(leaving_room(schedule))),
        "spill": each_block(spill),
        "stack limit": require_stack,
    }
    return {
        "fold": each_block(fold),
        "factor": each_block(factor_rotations),
        "fuse": each_block(fuse),
        "select": each_block(select),
        "by lane": each_block(multiply_by_lane),
        "turn": each_block(place_rotations),
        "reassociate": each_block(reassociate),
        "hoist": hoist,
        "park": park,
        "pack": each_block(pack_constants),
        "frame limits": require_frame,
        "refetch": each_block(refetch),
        "tighten": each_block(tighten),
        "overwrite": each_block(choose_overwritten),
        "spill forecast": foreseeing_spills(start or schedule),
        "pipeline": overlapping([*placing.values(), allocate]),
        **placing,
        **({"solve": refining([allocate, weave])} if solves else {}),
        "allocate": allocate,
        "weave": weave,
    }
