"""Symbolic execution of code and of descriptions.

Start at `execute.py`. `machine.py` lists what it needs of an instruction set.
"""
