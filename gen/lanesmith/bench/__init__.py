"""`lanesmith bench`: our signing library and its peers, traced under qemu and modelled.

Start at `suite.py`, which says what runs, and `signing.py`, which compares the implementations.
"""
