"""Rewrites of the graph that need no instructions. Start at `fold.py`."""
