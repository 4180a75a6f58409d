"""AArch64 with Advanced SIMD, base ARMv8.0. Start at `target.py`."""
