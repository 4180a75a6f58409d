"""Runs assemblers and compilers, and reads their objects.

Start at `assembler.py`, which turns a source file into an object, and `elf.py`, which reads one.
`interface.py` lists what differs by instruction set, and `registry.py` picks the implementation.
"""
