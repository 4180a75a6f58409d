"""The `lanesmith` command: argument parsing and printing only.

Start at `main.py`. Each subcommand has a module, and each `*_text.py` prints one kind of result.
"""
