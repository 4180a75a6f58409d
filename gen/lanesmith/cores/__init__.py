"""Processor cores as data: one TOML file each."""

from lanesmith.cores.loader import built_in_cores, load_core
from lanesmith.cores.model import Core, Timing

__all__ = ["Core", "Timing", "built_in_cores", "load_core"]
