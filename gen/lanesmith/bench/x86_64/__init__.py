"""The benchmark on an x86-64 machine, where the library and its peers are timed for real.

Start at `contest.py`.
"""
