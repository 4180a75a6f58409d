"""Bounds and timelines from a core file alone. Start at `pricing.py`."""
