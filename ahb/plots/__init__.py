"""Plotly figures, as pure functions of a fit."""

from ahb.imports import on_demand

__getattr__, __dir__ = on_demand(__name__, __path__)
