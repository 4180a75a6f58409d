"""Calls a kernel from a test on any host.

Start at `_call.py`. docs/guide/testing.md lists all that it promises.
"""

from lanesmith.testing._call import call

__all__ = ["call"]
