"""Adaptive Hyper-Box matching."""
