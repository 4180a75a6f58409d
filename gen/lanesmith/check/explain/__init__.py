"""Finds the input and the instruction behind a wrong result. Start at `localize.py`."""
