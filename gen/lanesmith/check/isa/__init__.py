"""The checker's own semantics, one folder for each instruction set.

Start at `interface.py`, which extends `symex/machine.py`. `registry.py` picks the implementation.
"""
