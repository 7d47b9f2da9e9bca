"""From a file to a table, and what its columns hold."""

from ahb.imports import on_demand

__getattr__, __dir__ = on_demand(__name__, __path__)
