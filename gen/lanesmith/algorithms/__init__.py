"""What is computed, written like its standard. No register, mnemonic or core appears here.

Start at `catalogue.py`, which lists the kernels. `sources.py` loads a user's own.
"""
