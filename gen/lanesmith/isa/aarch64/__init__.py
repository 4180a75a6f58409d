"""Decodes AArch64, with each instruction's class, reads and writes. Start at `decode.py`."""
