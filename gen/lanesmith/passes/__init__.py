"""The rewrites that take a description to allocated instructions.

None knows an algorithm, an instruction set or a core. `pipeline/lowering.py` lists them in order;
start there, and then at `context.py`.
"""
