"""Runs assemblers and compilers, and reads their objects. Start at `assembler.py`."""
