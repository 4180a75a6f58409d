"""Key files: PEM, DER, PKCS#8, SubjectPublicKeyInfo and X.509. Start at `loading.py`."""
