"""Proves assembled code right, with instruction semantics of its own."""
