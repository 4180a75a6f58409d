"""`make test` takes a sample of the slow cases. `make test-thorough` and its like take them all."""

import os

from support.library import ALL_SETS, is_fast

THOROUGH = bool(os.environ.get("LANESMITH_THOROUGH"))
FAST_SETS = [name for name in ALL_SETS if is_fast(name)]


def sample(few, everything=ALL_SETS):
    return everything if THOROUGH else few


# A compiler and its level, for the checks that depend on what it makes of the C.
OTHER_BUILDS = sample(
    [("clang", "-O2")], [(c, o) for c in ("gcc", "clang") for o in ("-Os", "-O2", "-O3")]
)
