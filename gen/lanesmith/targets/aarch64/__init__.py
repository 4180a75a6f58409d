"""AArch64 with Advanced SIMD, base ARMv8.0."""
