"""Rewrites the manual's tables and the baseline. The wheel leaves it out. Start at __main__.py."""
