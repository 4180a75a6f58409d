"""Whole programs: what they execute under qemu, and what that would cost on a core."""
