"""Proves loops of run-time count by induction. Start at `induction.py`."""
