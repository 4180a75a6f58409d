"""Instruction selection. Start at `select.py`."""
