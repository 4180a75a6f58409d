"""Instruction scheduling. Each strategy gives a legal order of a block's instructions.

Start at `dependence_graph.py`, their input, and `critical_path.py`, the default.
"""
