"""Figures that list one labelled thing per row, top to bottom."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from ahb.plots.theme import escape, new_figure
from ahb.wording.text import abridged


def short(text: object) -> str:
    """Escaped, and cut to fit beside a row."""
    return escape(abridged(text))


def row_figure(labels: Iterable[str], title: str, row_height: int = 28, **x: Any) -> go.Figure:
    """Row k is at y = k, so a label that looks like a number or a date is still only a label."""
    ticks = list(labels)
    return new_figure(
        height=130 + row_height * len(ticks) + 17 * title.count("<br>"),
        xaxis={"title": {"text": title}, **x},
        yaxis={
            "tickvals": list(range(len(ticks))),
            "ticktext": ticks,
            "range": [len(ticks) - 0.4, -0.6],
            "fixedrange": True,
            "ticklabelstandoff": 8,
        },
    )
