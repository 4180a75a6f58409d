"""Times x86-64 code on this machine, beside the analysis's estimate. Start at `table.py`."""
