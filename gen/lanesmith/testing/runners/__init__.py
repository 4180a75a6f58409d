"""The ways to execute generated code. All of it is private.

Start at `interface.py`. `registry.py` picks the runner, and `machine.py` has what emulators share.
"""
