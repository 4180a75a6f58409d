"""Runs AArch64 code in unicorn, on any host. Start at `emulator.py`."""
