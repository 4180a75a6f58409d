"""Proves the ranges of a description's values, and its result modulo q. Start at `claims.py`."""
