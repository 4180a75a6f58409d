"""What follows from the code and a core file alone: control flow, bounds and a timeline.

Start at `functions.py`, which finds the paths, and `pricing.py`, which costs one instruction.
"""
