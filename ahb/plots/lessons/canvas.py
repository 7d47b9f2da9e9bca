"""What the lessons' figures share: large type, fixed axes, units as points, boxes as outlines."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import Amounts
from ahb.lessons.rounding import DECIMALS
from ahb.plots import theme
from ahb.plots.theme import ARM_COLOURS, arm_marker, new_figure, translucent
from ahb.plots.traces import Trace, curve, dots
from ahb.study.estimand import ARM_NAMES

Options = dict[str, Any]
TEXT_SIZE = 16
show = Amounts(DECIMALS)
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


def choice(unit: object, treated: Iterable[object]) -> Options:
    """A figure's `meta`, for the button "Another unit". Not every treated unit need be drawn."""
    return {"unit": str(unit), "units": sorted(map(str, treated), key=int)}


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


def note(text: str, x: float, y: float, colour: str = theme.INK, **options: Any) -> dict[str, Any]:
    shared = {
        "showarrow": False,
        "font": {"color": colour},
        "bgcolor": translucent(theme.PAPER, 0.85),
    }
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
) -> Trace:
    """Units of one arm. With `labels`, a click on a treated one selects it."""
    marker = arm_marker(treated, size, opacity)
    if hollow:
        marker |= {"symbol": f"{marker['symbol']}-open", "line": {"width": 1.5}}
    if labels is not None and treated:
        options["customdata"] = [[str(label)] for label in labels]
        options["hovertemplate"] = "Choose unit %{customdata[0]}<extra></extra>"
    x, y = xy.T.round(4).tolist()
    return dots(x, y, marker, **options)


def key(name: str, symbol: str, colour: str) -> Trace:
    """An entry of the legend alone."""
    return dots([None], [None], {"symbol": symbol, "color": colour, "size": 11}, name=name)


def arm_keys() -> list[Trace]:
    symbols = {arm: arm_marker(arm, 0)["symbol"] for arm in (True, False)}
    return [key(ARM_NAMES[arm], symbol, ARM_COLOURS[arm]) for arm, symbol in symbols.items()]


def star(at: Any, size: float = 22, **options: Any) -> Trace:
    """The chosen unit."""
    marker = {"symbol": "star", "size": size, "color": theme.TREATED}
    return dots([at[0]], [at[1]], marker | {"line": {"color": theme.INK, "width": 1.5}}, **options)


def outline(bounds: np.ndarray, colour: str, *style: Any, **options: Any) -> Trace:
    (left, right), (bottom, top) = bounds.tolist()
    corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    return curve(*corners, colour, *style, **options)
