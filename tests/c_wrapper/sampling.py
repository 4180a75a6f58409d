"""`make test` takes a sample of the slow cases. `make test-thorough` and its like take them all."""

import os

from support.library import ALL_SETS, is_fast

THOROUGH = bool(os.environ.get("LANESMITH_THOROUGH"))
FAST_SETS = [name for name in ALL_SETS if is_fast(name)]


def sample(few, everything=ALL_SETS):
    return everything if THOROUGH else few
