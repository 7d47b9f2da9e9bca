"""Sentences, rules and cells as text, the same in every front end."""

from ahb.imports import on_demand

__getattr__, __dir__ = on_demand(__name__, __path__)
