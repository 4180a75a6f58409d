"""Symbolic words, their normal forms, and the solvers that decide them. Start at `term.py`."""
