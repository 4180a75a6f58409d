"""The checker's own semantics, one folder for each instruction set.

Start at `interface.py`, which extends `symex/machine.py`. `registry.py` picks the implementation.
The other files hold what the instruction sets share, above all the rules for object files.
"""
