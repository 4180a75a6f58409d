"""The SPHINCS+ benchmark: its instances, the programs that it runs, and published figures."""
