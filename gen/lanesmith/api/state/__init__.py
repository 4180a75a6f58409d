"""Decides whether a loop's body will do the same in every later iteration.

It will if one run leaves all the Python state that it can reach as it found it, and asks nothing of
the world outside. Whatever is not known to be so counts as a change. Start at `watch.py`.
"""
