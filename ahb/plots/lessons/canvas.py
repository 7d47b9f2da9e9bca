"""What the lessons' figures share: large type, fixed axes, units as points, boxes as outlines."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.plots.theme import (
    ARM_COLOURS,
    ARM_NAMES,
    INK,
    PAPER,
    TREATED,
    arm_marker,
    new_figure,
    translucent,
)

Options = dict[str, Any]
TEXT_SIZE = 16
_ZERO_TO_ONE = (-0.03, 1.03)


def canvas(**layout: Any) -> go.Figure:
    legend = {"font": {"size": TEXT_SIZE}, "itemclick": False, "itemdoubleclick": False}
    shared = {
        "font": {"size": TEXT_SIZE},
        "legend": legend | {"yref": "container", "y": 1, "yanchor": "top"},
        "margin": {"l": 56, "r": 12, "t": 40, "b": 52},
        "hoverlabel": {"font": {"size": TEXT_SIZE - 1}},
    }
    return new_figure(**shared | layout)


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title, "font": {"size": TEXT_SIZE}},
        "tickfont": {"size": TEXT_SIZE - 1},
        "fixedrange": True,
        "ticks": "",
        **options,
    }


def zero_to_one_axis(title: str = "", **options: Any) -> dict[str, Any]:
    return axis(title, range=_ZERO_TO_ONE, tickvals=[0, 0.5, 1], showgrid=False, **options)


def note(text: str, x: float, y: float, colour: str = INK, **options: Any) -> dict[str, Any]:
    shared = {"showarrow": False, "font": {"color": colour}, "bgcolor": translucent(PAPER, 0.85)}
    return {"text": text, "x": x, "y": y, **shared, **options}


def points(
    xy: np.ndarray,
    treated: bool,
    size: float = 9,
    opacity: float = 1,
    *,
    hollow: bool = False,
    labels: np.ndarray | None = None,
    **options: Any,
) -> go.Scatter:
    """Units of one arm. With `labels`, a click on a treated one selects it."""
    marker = arm_marker(treated, size, opacity)
    if hollow:
        marker |= {"symbol": f"{marker['symbol']}-open", "line": {"width": 1.5}}
    hover: dict[str, Any] = {"hoverinfo": "skip"}
    if labels is not None and treated:
        hover = {
            "customdata": [[str(label)] for label in labels],
            "hovertemplate": "Choose unit %{customdata[0]}<extra></extra>",
        }
    x, y = xy.T.round(4).tolist()
    shown = {"showlegend": "name" in options}
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, **hover, **shown, **options)


def key(name: str, symbol: str, colour: str) -> go.Scatter:
    """An entry of the legend alone."""
    marker = {"symbol": symbol, "color": colour, "size": 11}
    return go.Scatter(x=[None], y=[None], mode="markers", marker=marker, name=name)


def arm_keys() -> list[go.Scatter]:
    symbols = {arm: arm_marker(arm, 0)["symbol"] for arm in (True, False)}
    return [key(ARM_NAMES[arm], symbol, ARM_COLOURS[arm]) for arm, symbol in symbols.items()]


def star(at: Any, size: float = 22, **options: Any) -> go.Scatter:
    """The chosen unit."""
    marker = {
        "symbol": "star",
        "size": size,
        "color": TREATED,
        "line": {"color": INK, "width": 1.5},
    }
    shown = {"showlegend": "name" in options, "hoverinfo": "skip"}
    return go.Scatter(x=[at[0]], y=[at[1]], mode="markers", marker=marker, **shown, **options)


def line(
    x: Any, y: Any, colour: str, width: float = 3, dash: str = "solid", **options: Any
) -> go.Scatter:
    style = {"color": colour, "width": width, "dash": dash}
    shown = {"showlegend": "name" in options, "hoverinfo": "skip", "mode": "lines"}
    return go.Scatter(x=list(x), y=list(y), line=style, **shown | options)


def segments(starts: np.ndarray, ends: np.ndarray, colour: str, *style: Any, **options: Any) -> Any:
    """Many straight lines as one trace. Both arrays are points by x and y."""
    gaps = np.full(starts.shape, None)
    x, y = np.stack([starts.round(4), ends.round(4), gaps], axis=1).reshape(-1, 2).T
    return line(x, y, colour, *style, **options)


def outline(bounds: np.ndarray, colour: str, *style: Any, **options: Any) -> go.Scatter:
    (left, right), (bottom, top) = bounds.tolist()
    corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    return line(*corners, colour, *style, **options)
