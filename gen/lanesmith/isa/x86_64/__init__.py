"""Decoding x86-64. Start at `instructions.py`, the table, and `decoder.py`, which applies it."""
