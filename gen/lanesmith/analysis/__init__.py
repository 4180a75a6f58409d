"""Modelled cycle figures for assembled code, of any instruction set that `isa` decodes.

Start at `analyze.py`, which reports on a file, and `figures.py`, which measures one list of
instructions. Imports point one way: `trace` > `records` > `analyze` > `figures` > `mca` > `static`.
"""
