"""Modelled cycle figures for assembled code."""
