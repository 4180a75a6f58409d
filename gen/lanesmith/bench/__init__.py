"""`lanesmith bench`: our signing library and its peers, modelled or timed.

Start at `suite.py`, which says what runs, and `signing.py`, which compares the implementations
under qemu. `x86_64/` times them on this machine, by `turns.py`.
"""
