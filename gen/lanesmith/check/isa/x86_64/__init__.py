"""What x86-64 instructions do, and what an x86-64 object may hold.

Start at `semantics.py`, which names the file behind each part. `step.py` runs one instruction.
"""
