"""Kaplan-Meier curves with their bands, over a table of the numbers at risk."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import number_text
from ahb.diagnostics.curves import Curve
from ahb.fit.fit import Fit
from ahb.plots import theme
from ahb.plots.rows import short
from ahb.plots.traces import Trace, curve, lettering
from ahb.wording.text import abridged, arm_label, isolated

_CURVES, _GAP, _LINE = 330, 78, 22  # heights in pixels; the gap holds the axis and the heading
_MARGIN = {"t": 36, "b": 8, "r": 16}
_SIDES = 0.035  # of the horizon, so that the first and last numbers fit


def survival_plot(fit: Fit, curves: Sequence[Curve]) -> go.Figure:
    ticks, unit = curves[0].ticks, fit.study.roles.time_unit
    lines = [line for each in curves for line in _at_risk(fit, each)]
    table = _LINE * len(lines)
    height = _CURVES + _GAP + table
    lowest = min(each.points["low"].min() for each in curves)
    bottom = 0 if lowest < 0.35 else 1 - 1.25 * max(1 - lowest, 1e-3)
    span = [-_SIDES * ticks[-1], (1 + _SIDES) * ticks[-1]]
    figure = theme.new_figure(
        height=height + _MARGIN["t"] + _MARGIN["b"],
        margin=_MARGIN,
        showlegend=True,
        xaxis={
            "title": {"text": theme.escape(f"Time ({isolated(unit)})" if unit else "Time")},
            "range": span,
            "tickvals": ticks.tolist(),
            "ticktext": list(map(number_text, ticks)),
            "ticks": "outside",
            "showgrid": False,
            "showline": True,
            "fixedrange": True,
            "automargin": False,
        },
        yaxis={
            "title": {"text": theme.wrapped(f"Still without {_event(fit)}", 40)},
            "domain": [1 - _CURVES / height, 1],
            "range": [100 * bottom, 100 + (1 - bottom)],
            "ticksuffix": "%",
        },
        xaxis2={"anchor": "y2", "range": span, "visible": False, "fixedrange": True},
        yaxis2={
            "anchor": "x2",
            "domain": [0, table / height],
            "range": [len(lines) - 0.5, -0.5],
            "tickvals": list(range(len(lines))),
            "ticktext": [name for name, _, _ in lines],
            "ticklabelstandoff": 14,
            "showgrid": False,
            "fixedrange": True,
            "automargin": True,
        },
    )
    figure.add_traces([_band(each) for each in curves if each.matched])
    # A dash keeps the arms apart in black and white, unless it is needed for the unmatched.
    dashed = [each for each in curves if not each.matched] or curves[1:]
    figure.add_traces([_line(fit, each, each in dashed) for each in curves])
    for place, (_, texts, colour) in enumerate(lines):
        numbers = lettering(
            ticks.tolist(), [place] * len(ticks), texts, None, color=colour, size=12
        )
        figure.add_trace(numbers | {"xaxis": "x2", "yaxis": "y2", "cliponaxis": False})
    corner: dict[str, Any] = {"x": 0, "xanchor": "left", "y": table / height, "yanchor": "bottom"}
    return figure.add_annotation(
        text="<b>Number at risk</b>", xref="paper", yref="paper", showarrow=False, **corner
    )


def _event(fit: Fit) -> str:
    return f'"{abridged(isolated(fit.outcome.label))}"'


def _name(fit: Fit, found: Curve, *more: str) -> str:
    return ", ".join(
        [short(arm_label(fit, found.treated)), *["unmatched"] * (not found.matched), *more]
    )


def _percent(found: Curve, *columns: str) -> list[np.ndarray]:
    return [(100 * found.points[column].to_numpy()).round(4) for column in columns]


def _line(fit: Fit, found: Curve, is_dashed: bool) -> Trace:
    survival, low, high = _percent(found, "survival", "low", "high")
    name, times = _name(fit, found), found.points["time"].tolist()
    texts = [
        f"{name}, at {number_text(time)}<br>{at:.1f}% ({below:.1f}% to {above:.1f}%)"
        for time, at, below, above in zip(times, survival, low, high, strict=True)
    ]
    style = 2.2 if found.matched else 1.4, "6px,2px" if is_dashed else "solid"
    trace = curve(times, survival.tolist(), theme.ARM_COLOURS[found.treated], *style, name=name)
    trace["line"]["shape"] = "linear" if found.pooled else "hv"
    return trace | {"hovertext": texts, "hoverinfo": "text", "legendgroup": _group(found)}


def _band(found: Curve) -> Trace:
    times, (low, high) = found.points["time"].to_numpy(), _percent(found, "low", "high")
    if not found.pooled:  # the corners of the steps
        times, low, high = times.repeat(2)[1:], low.repeat(2)[:-1], high.repeat(2)[:-1]
    colour = theme.translucent(theme.ARM_COLOURS[found.treated], 0.16)
    outline = np.append(times, times[::-1]).tolist(), np.append(high, low[::-1]).tolist()
    return curve(*outline, colour, 0, fill="toself", fillcolor=colour, legendgroup=_group(found))


def _group(found: Curve) -> str:
    """A click in the legend hides a curve with its band."""
    return f"{found.treated}-{found.matched}"


def _at_risk(fit: Fit, found: Curve) -> Iterator[tuple[str, list[str], str]]:
    """Each line's name, numbers and colour: the rows, and their weight if that is not the same."""

    def texts(counts: np.ndarray) -> list[str]:
        cells = ["–" if math.isnan(count) else f"{count:,.0f}" for count in counts]
        return [*cells[:-1], "≈" * found.last_is_rounded + cells[-1]]

    yield _name(fit, found), texts(found.at_risk), theme.INK
    if found.is_weighted:
        yield _name(fit, found, "weighted"), texts(found.weighted_at_risk), theme.MUTED
