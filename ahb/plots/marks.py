"""Bands and lines that mark a unit along a figure's x axis. The dashboard draws them itself."""

from typing import Any, Literal, TypedDict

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


def marks_layout(marks: list[Mark]) -> dict[str, list[dict[str, Any]]]:
    """The marks as Plotly's own shapes and annotations."""
    shapes = [
        {"type": "rect" if mark["kind"] == "band" else "line"}
        | {"x0": mark["start"], "x1": mark["end"], "yref": "paper", "y0": 0, "y1": 1}
        | {"fillcolor": theme.translucent(theme.ACCENT, 0.1)}
        | {"line": {"color": theme.ACCENT if mark["kind"] == "band" else theme.INK, "width": 1.5}}
        for mark in marks
    ]
    labels = [
        {"text": theme.escape(mark["label"]), "bgcolor": theme.INK, "font": {"color": theme.PAPER}}
        | {"x": mark["start"], "yref": "paper", "y": 1, "yanchor": "top", "showarrow": False}
        for mark in marks
        if mark["label"]
    ]
    return {"shapes": shapes, "annotations": labels}


def with_marks(figure: go.Figure, marks: list[Mark]) -> go.Figure:
    for part, added in marks_layout(marks).items():
        figure.layout[part] = [*figure.layout[part], *added]
    return figure
