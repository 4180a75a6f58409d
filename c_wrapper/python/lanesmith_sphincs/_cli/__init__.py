"""The `lanesmith-sphincs` command. Start at `main.py`; each subcommand has a module."""
