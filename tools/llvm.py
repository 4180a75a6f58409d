"""The version of llvm-mca that the manual's figures are from."""

from functools import cache

from lanesmith.analysis.mca.discovery import installed

DOCUMENTED_VERSION = 22


@cache
def documented_mca() -> str | None:
    """Its path, or None if it is not installed."""
    return next((path for version, path in installed() if version[0] == DOCUMENTED_VERSION), None)
