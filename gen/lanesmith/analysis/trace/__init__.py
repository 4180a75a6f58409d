"""Whole programs: what they execute under qemu, and what that would cost on a core.

Start at `qemu.py`, which runs one, and `costs.py`. The C in `counter/` counts the instructions;
`plugin/` feeds it from inside qemu, or `log/` from qemu's log.
"""
