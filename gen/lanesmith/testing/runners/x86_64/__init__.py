"""Runs x86-64 code in Bochs, on any host. Start at `emulator.py`."""
