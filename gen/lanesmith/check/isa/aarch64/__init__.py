"""What AArch64 instructions do, and what an AArch64 object may hold.

Start at `semantics.py`, which names the file behind each part. `step.py` runs one instruction.
"""
