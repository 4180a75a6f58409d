"""x86-64 with AVX2, and with AVX-512 or SHA-NI. Start at `target.py`."""
