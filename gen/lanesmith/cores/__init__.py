"""Processor cores as data: one TOML file each, in a folder for each instruction set.

Start at `model.py` for what a core is, and at `loader.py` for how its file is read.
"""

from lanesmith.cores.loader import built_in_cores, load_core
from lanesmith.cores.model import Core, Timing

__all__ = ["Core", "Timing", "built_in_cores", "load_core"]
