"""The list of passes, from a description to allocated instructions."""

from lanesmith.passes.allocate import allocate
from lanesmith.passes.context import BlockPass, Pass, each_block
from lanesmith.passes.fold import fold
from lanesmith.passes.hoist import hoist
from lanesmith.passes.overwrite import choose_overwritten
from lanesmith.passes.reassociate import reassociate
from lanesmith.passes.refetch import refetch
from lanesmith.passes.select import select
from lanesmith.passes.spill import spill
from lanesmith.passes.trades import factor_rotations, pack_constants


def passes(schedule: BlockPass) -> dict[str, Pass]:
    return {
        "fold": each_block(fold),
        "factor": each_block(factor_rotations),
        "select": each_block(select),
        "reassociate": each_block(reassociate),
        "hoist": hoist,
        "pack": each_block(pack_constants),
        "refetch": each_block(refetch),
        "overwrite": each_block(choose_overwritten),
        "schedule": each_block(schedule),
        "spill": each_block(spill),
        "allocate": each_block(allocate),
    }
