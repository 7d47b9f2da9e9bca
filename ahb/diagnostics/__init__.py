"""What a referee asks of a match: balance, overlap, placebo, sensitivity and stability."""

from ahb.imports import on_demand

__getattr__, __dir__ = on_demand(__name__, __path__)
