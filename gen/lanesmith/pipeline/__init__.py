"""From a recipe to an assembly file.

Start at `generate.py`. `lowering.py` lists the passes, and `registry.py` the schedules and targets.
"""
