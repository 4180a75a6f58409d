"""The checker's own semantics, one folder for each instruction set."""
