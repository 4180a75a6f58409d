"""Timing code with llvm-mca, as it is and corrected ("pinned") to agree with a core file.

Start at `runner.py`, which runs the program, and `pinning.py`, which writes its input.
"""
