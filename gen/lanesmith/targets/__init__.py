"""What the generator knows of each instruction set: selection rules, register classes, the frame.

Start at `Target` in `base.py`.
"""
