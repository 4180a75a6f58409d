"""The `exact` schedule: a solver improves the `list` order, and says what it has proved.

Start at `refine.py`.
"""
