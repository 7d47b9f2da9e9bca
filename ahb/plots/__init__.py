"""Plotly figures, as pure functions of a fit."""
