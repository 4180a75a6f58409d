"""Runs x86-64 code from tests: on the processor where it can, and otherwise in Bochs."""
