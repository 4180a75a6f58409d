"""Spilling and register allocation. Start at `allocate.py`."""
