"""What AArch64 instructions and objects mean. Start at `scalar.py`."""
