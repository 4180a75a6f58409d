"""Shared test plumbing. Keep this file free of imports: the AArch64 Python loads it too."""
