"""Timing by llvm-mca. Start at `runner.py`."""
