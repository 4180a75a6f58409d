"""One file for each way to execute code. All of it is private. Start at `emulator.py`."""
