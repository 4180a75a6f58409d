"""Rewrites the manual's tables and the baseline. The wheel leaves it out."""
