"""The `lanesmith-sphincs` command."""
