"""The triples, flags and object-file conventions of x86-64. Start at `tools.py`."""
