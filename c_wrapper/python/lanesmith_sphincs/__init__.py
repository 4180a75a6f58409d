"""SLH-DSA (FIPS 205) and SPHINCS+ 3.1 signatures."""
