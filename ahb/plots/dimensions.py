"""A box in all dimensions: for each covariate, the data, the box's stretch of it, and the unit."""

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.landmarks import most_constrained
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.plots import theme
from ahb.plots.axis import Axis, covariate_axis
from ahb.plots.selection import Selection, selected
from ahb.plots.traces import Trace, curve, dots, lettering
from ahb.wording.rule import unit_box

MOST_COVARIATES = 60
_ROW_PIXELS = 66
_MOST_BARS = 40
_BAR_HEIGHT = 0.32
_THINNEST = 0.008
_Outline = list[tuple[float, float]]


def shown_covariates(fit: Fit) -> tuple[str, ...]:
    """In one order for all units, so that the eye can compare them."""
    return most_constrained(fit)[:MOST_COVARIATES]


def dimensions(fit: Fit, match: UnitMatch | None = None, selection: Selection = ()) -> go.Figure:
    names = shown_covariates(fit)
    ends: list[tuple[float, float, str, str]] = []
    for line, name in enumerate(names):
        ends += [(x, line + 0.19, text, side) for x, text, side in _end_labels(fit, name)]
    x, y, text, side = zip(*ends, strict=True)
    labels = lettering(x, y, text, side, size=11, color=theme.MUTED)
    bars = [_filled(_skylines(fit, ()), "All units", theme.FAINT, 0) | {"showlegend": False}]
    if selection:
        bars.append(_filled(_skylines(fit, selection), "Selection", theme.MUTED, 0))
    return theme.new_figure(
        height=36 + _ROW_PIXELS * len(names),
        margin={"l": 2, "r": 2, "t": 30, "b": 2},
        legend={"itemclick": False, "itemdoubleclick": False},
        xaxis={"visible": False, "range": [-0.015, 1.015], "fixedrange": True},
        yaxis={"visible": False, "range": [len(names) - 0.65, -0.72], "fixedrange": True},
    ).add_traces([*bars, labels, *dimensions_unit_traces(fit, match)])


def dimensions_unit_traces(fit: Fit, match: UnitMatch | None) -> list[Trace]:
    """The last traces, which change with the selected unit."""
    stretches: dict[bool, list[_Outline]] = {True: [], False: []}
    marks, texts = [], []
    titles = [f"<b>{theme.shortened(name, 28)}</b>" for name in shown_covariates(fit)]
    for line, name in enumerate(shown_covariates(fit) if match else ()):
        assert match is not None
        axis, condition = covariate_axis(fit, name), unit_box(fit, match.row)[name]
        for span in axis.spans(axis.slot[match.members]):
            low, high = _scaled(axis, np.array(span))
            extra = max(0.0, _THINNEST - (high - low)) / 2
            corners = _corners(low - extra, high + extra, line + 0.05, line - _BAR_HEIGHT - 0.03)
            stretches[condition.binding].append(corners)
        marks.append(float(_scaled(axis, axis.centres[axis.slot[match.row]])))
        value = axis.covariate.text(fit.study.values(name)[match.row])
        titles[line] += f"  {theme.shortened(value, 24)}"
        texts.append(f"This unit: <b>{theme.escape(value)}</b><br>{theme.escape(condition.text)}")
    arm = bool(match and fit.study.t[match.row])
    loose = _filled(stretches[False], "Not in the rule", "rgba(0,0,0,0)", 1)
    loose["line"]["dash"] = "dot"
    marker = theme.arm_marker(arm, 11) | {"line": {"color": theme.INK, "width": 1}}
    heights = [line - _BAR_HEIGHT - 0.19 for line in range(len(titles))]
    return [
        _filled(stretches[True], "Box", theme.translucent(theme.ACCENT, 0.18), 1.5),
        loose,
        dots(marks, [line - 0.06 for line in range(len(marks))], marker, texts, name="Unit"),
        lettering([0] * len(titles), heights, titles, "middle right", size=12),
    ]


def _scaled(axis: Axis, positions: np.ndarray) -> np.ndarray:
    start, end = axis.extent
    return (positions - start) / (end - start)


@per_fit
def _skylines(fit: Fit, selection: Selection) -> list[_Outline]:
    """Each histogram as one outline, since Plotly restyles every outline on each redraw.

    A selection's bars are on the scale of all units', of which they are a part.
    """
    skylines = []
    for line, name in enumerate(shown_covariates(fit)):
        axis = covariate_axis(fit, name)
        left, right, heights = _histogram(axis, axis.slot[selected(fit, selection)])
        tallest = _histogram(axis, axis.slot)[2].max() if selection else heights.max()
        heights = np.maximum(heights / tallest, 0.05 * (heights > 0)) * _BAR_HEIGHT
        bars = zip(left, right, heights, strict=True)
        skylines.append([point for a, b, h in bars for point in _corners(a, b, line, line - h)])
    return skylines


def _corners(left: float, right: float, base: float, top: float) -> _Outline:
    return [(left, base), (left, top), (right, top), (right, base)]


def _histogram(axis: Axis, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Bars from 0 to 1. A lane has a bar of its own, and so has each of a few distinct values."""
    counts = np.bincount(slots, minlength=len(axis.left))
    separate = axis.covariate.kind == "category" or (
        len(counts) <= 3 * _MOST_BARS
        and (axis.right - axis.left).min() >= np.ptp(axis.extent) / 150
    )
    own = np.ones(len(counts), bool) if separate else np.isin(range(len(counts)), axis.lanes)
    left, right, heights = axis.left[own], axis.right[own], counts[own].astype(float)
    if not own.all():
        rest, edges = np.histogram(axis.centres[~own], _MOST_BARS, weights=counts[~own])
        heights *= (edges[1] - edges[0]) / (right - left)  # so that areas compare
        left, right = np.append(left, edges[:-1]), np.append(right, edges[1:])
        heights = np.append(heights, rest)
    gap = (right - left) * 0.06
    return _scaled(axis, left + gap), _scaled(axis, right - gap), heights


def _end_labels(fit: Fit, name: str) -> list[tuple[float, str, str]]:
    axis = covariate_axis(fit, name)
    values, centres = np.append(axis.values, np.nan), _scaled(axis, axis.centres)
    if axis.covariate.kind == "number" and len(axis.values) > 2:
        values = values.round(max(0, 3 - int(np.log10(np.ptp(axis.values)) // 1)))

    def text(slot: int, most: int) -> str:
        return theme.shortened(axis.covariate.text(values[slot]), most)

    slots, last = len(centres), len(axis.values) - 1
    if slots <= 6 and (axis.covariate.kind == "category" or len(axis.values) <= 2):
        return [(centres[s], text(s, 54 // slots), "middle center") for s in range(slots)]
    labels = [(0.0, text(0, 20), "middle right")]
    labels.append((float(_scaled(axis, axis.right[last])), text(last, 20), "middle left"))
    return [*labels, (1.01, "missing", "middle left")] if axis.has_missing else labels


def _filled(outlines: list[_Outline], name: str, fill: str, width: float) -> Trace:
    """Many shapes as one trace."""
    points = [point for each in outlines for point in (*each, each[0], (None, None))]
    x, y = [x for x, _ in points], [y for _, y in points]
    trace = curve(x, y, theme.ACCENT, width, name=name, fill="toself", fillcolor=fill)
    return trace | {"line": trace["line"] | {"simplify": False}}
