"""The triples, flags and object-file conventions of AArch64. Start at `tools.py`."""
