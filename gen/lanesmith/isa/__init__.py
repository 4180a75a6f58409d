"""Decoding, one folder for each instruction set."""
