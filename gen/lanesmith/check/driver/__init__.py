"""From an assembly file to a verdict on each claim. Start at `run.py`."""
