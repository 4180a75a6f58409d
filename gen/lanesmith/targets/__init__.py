"""Instruction sets: their instructions, selection rules and calling conventions."""
