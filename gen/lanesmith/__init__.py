"""lanesmith generates scheduled assembly. Only `api` and `testing` are public modules.

Start at `pipeline/generate.py`. docs/design/architecture.md describes the layers.
"""
