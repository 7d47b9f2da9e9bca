"""Bands and lines that mark a unit along a figure's x axis. The dashboard draws them itself."""

from typing import Literal, TypedDict

import plotly.graph_objects as go

from ahb.plots import theme


class Mark(TypedDict):
    kind: Literal["band", "line"]
    start: float
    end: float
    label: str  # plain text


def band(start: float, end: float) -> Mark:
    return Mark(kind="band", start=start, end=end, label="")


def line(position: float, label: str) -> Mark:
    return Mark(kind="line", start=float(position), end=float(position), label=label)


def with_marks(figure: go.Figure, marks: list[Mark]) -> go.Figure:
    for mark in marks:
        is_band = mark["kind"] == "band"
        figure.add_shape(
            type="rect" if is_band else "line",
            x0=mark["start"],
            x1=mark["end"],
            yref="paper",
            y0=0,
            y1=1,
            fillcolor=theme.translucent(theme.ACCENT, 0.1),
            line={"color": theme.ACCENT if is_band else theme.INK, "width": 1.5},
        )
        if mark["label"]:
            label = {"text": theme.escape(mark["label"]), "bgcolor": theme.INK}
            place = {"x": mark["start"], "yref": "paper", "y": 1, "yanchor": "top"}
            figure.add_annotation(**label, **place, font_color=theme.PAPER, showarrow=False)
    return figure
