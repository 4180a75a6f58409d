"""Symbolic execution of code and of descriptions. Start at `execute.py`."""
