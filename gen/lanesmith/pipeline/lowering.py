"""The list of passes, from a description to allocated instructions."""

from lanesmith.passes.allocate import allocate
from lanesmith.passes.by_lane import multiply_by_lane
from lanesmith.passes.context import BlockPass, Pass, each_block
from lanesmith.passes.exact.refine import refining
from lanesmith.passes.fold import fold
from lanesmith.passes.fuse import fuse
from lanesmith.passes.hoist import hoist
from lanesmith.passes.hold import hold
from lanesmith.passes.limits import foreseeing_spills, require_frame, require_stack
from lanesmith.passes.overlap.choice import overlapping, unless_slower
from lanesmith.passes.overwrite import choose_overwritten
from lanesmith.passes.park import park
from lanesmith.passes.reassociate import reassociate
from lanesmith.passes.refetch import refetch
from lanesmith.passes.rotations import place_rotations
from lanesmith.passes.select import select
from lanesmith.passes.settle import leaving_room
from lanesmith.passes.spill import spill
from lanesmith.passes.tighten import tighten
from lanesmith.passes.trades import factor_rotations, pack_constants
from lanesmith.passes.weave import weave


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
