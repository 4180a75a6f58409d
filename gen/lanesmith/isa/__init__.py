"""Decoding machine code, so that the analysis need not know any instruction set.

Start at `decoder.py`, the interface, and `decoded.py`, what it gives. `registry.py` finds the
implementation for a core; each has a folder here.
"""
