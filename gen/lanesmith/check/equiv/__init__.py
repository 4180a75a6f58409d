"""Proves straight-line code equal to its description. Start at `lockstep.py`."""
