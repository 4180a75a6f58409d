"""What is computed, written like its standard. No register, mnemonic or core appears here."""
