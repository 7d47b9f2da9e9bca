"""Adaptive bins along one covariate: the outcomes, a sample of boxes, and their widths."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.ndimage import gaussian_filter1d

from ahb.diagnostics.landmarks import best_drawn
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.plots import theme
from ahb.plots.axis import Axis, Span, axis_notes, covariate_axis, outcome_axis
from ahb.plots.marks import Mark, band, line, with_marks
from ahb.plots.sampling import drawn_rows, sample, sample_note
from ahb.plots.selection import Selection, selected
from ahb.plots.spans import box_spans, box_widths
from ahb.plots.traces import Trace, curve, dots, segments
from ahb.tables.covariate import MICROSECONDS_PER_DAY
from ahb.wording.counting import hover_facts
from ahb.wording.names import unit_names
from ahb.wording.rule import unit_box
from ahb.wording.sampling import weighted_by
from ahb.wording.sentences import outcome_text
from ahb.wording.times import horizon_phrase

MOST_BINS = 20
MOST_OUTCOMES = 1_200
_MOST_WIDTHS = 2_000
_WIDTH_STRETCHES = 16
_SMOOTHING_CELLS = 100
_OUTCOME_PANEL = (0.5, 1)
_CENSORED_HEIGHT, _CENSORED_REACH = 1.2, 0.08  # their band, above the risks
_WIDTH_TITLES = {"number": "Bin width", "date": "Width (days)", "category": "Levels in bin"}


def default_covariate(fit: Fit) -> str:
    return best_drawn(fit)[0]


def bins(
    fit: Fit, name: str | None = None, match: UnitMatch | None = None, selection: Selection = ()
) -> go.Figure:
    name = name or default_covariate(fit)
    axis, study = covariate_axis(fit, name), fit.study
    drawn, others = drawn_rows(fit, MOST_OUTCOMES, selection)
    traces = [
        _outcome_points(fit, axis, drawn[study.t[drawn] == arm], arm) for arm in (False, True)
    ]
    if len(others):
        grey = {"name": "Not selected", "marker": theme.left_out_marker(5), "legendrank": 1001}
        traces.insert(0, _outcome_points(fit, axis, others, False) | grey)
    traces += [_predicted_curve(fit, axis, arm) for arm in (False, True)]
    width_title = _WIDTH_TITLES[axis.covariate.kind]
    bare = {"showticklabels": False, "showgrid": False, "fixedrange": True}
    ticks, up = {"xaxis": axis.tick_sets}, outcome_axis(fit)
    outcome_layout: dict[str, Any] = {"tickformat": ".0%"}
    if not fit.outcome.binary:
        outcome_layout, ticks["yaxis"] = up.layout(), up.tick_sets
    shapes = [*axis.lane_shapes("x"), *up.lane_shapes("y")]
    if has_censoring(fit):
        outcome_layout["tickvals"] = [0, 0.5, 1, _CENSORED_HEIGHT]
        outcome_layout["ticktext"] = ["0%", "50%", "100%", "Censored"]
        shapes.append(_censored_band())
    title = theme.shortened(fit.outcome.label, 28), theme.escape(horizon_phrase(fit))
    outcome_layout["title"] = {"text": "<br>".join(filter(None, title))}
    figure = theme.new_figure(
        uirevision=name,
        legend=theme.LEGEND_ON_TOP,
        meta={"ticks": ticks},
        yaxis=outcome_layout | {"domain": _OUTCOME_PANEL},
        yaxis2={"domain": [0.21, 0.47], "title": "Bins", **bare},
        yaxis3={"domain": [0, 0.17], "title": width_title, "rangemode": "tozero", "nticks": 4},
        xaxis=axis.layout() | {"anchor": "y3"},
        shapes=shapes,
    ).add_traces([*traces, *_stacked_bins(fit, name, selection), _widths(fit, name, selection)])
    return with_marks(figure, bins_marks(fit, name, match))


def outcome_heights(fit: Fit) -> np.ndarray:
    """Where the levels of `outcome_axis` are drawn among the risks."""
    return np.array([0, _CENSORED_HEIGHT, 1] if fit.outcome.follow_up else [0, 1], float)


def _censored_band() -> dict[str, Any]:
    ends = {"y0": _CENSORED_HEIGHT - _CENSORED_REACH, "y1": _CENSORED_HEIGHT + _CENSORED_REACH}
    look = {"fillcolor": theme.GRIDLINE, "line": {"width": 0}, "layer": "below"}
    return {"type": "rect", "xref": "paper", "x0": 0, "x1": 1} | ends | look


def bins_marks(fit: Fit, name: str, match: UnitMatch | None) -> list[Mark]:
    if match is None:
        return []
    axis = covariate_axis(fit, name)
    own = line(axis.centres[axis.slot[match.row]], f"Unit {unit_names(fit)[match.row]}")
    return [*(band(*span) for span in axis.spans(axis.slot[match.members])), own]


def bins_notes(
    fit: Fit, name: str, match: UnitMatch | None, selection: Selection = ()
) -> list[str]:
    notes = []
    if match:
        condition = unit_box(fit, match.row)[name]
        notes.append(f"Outlined, the unit's bin: {condition}.")
    notes += axis_notes(covariate_axis(fit, name), *[outcome_axis(fit)] * (not fit.outcome.binary))
    if by := weighted_by(fit):
        notes.append(f"The curves are {by}.")
    if selection:
        notes.append("Bins and widths are the selection's; the curves are the whole sample's.")
    drawn = np.concatenate(drawn_rows(fit, MOST_OUTCOMES, selection))
    return [*notes, note] if (note := sample_note(fit, drawn, selection)) else notes


def _framed_focal(fit: Fit, axis: Axis, selection: Selection) -> np.ndarray:
    return fit.focal[(axis.to_scale & selected(fit, selection))[fit.focal]]


@per_fit
def _spaced_bins(fit: Fit, name: str, selection: Selection) -> tuple[np.ndarray, list[list[Span]]]:
    """The focal units nearest to evenly spaced positions, and their bins."""
    axis = covariate_axis(fit, name)
    rows = _framed_focal(fit, axis, selection)
    if len(rows):
        places = axis.place(rows)
        targets = np.linspace(places.min(), places.max(), MOST_BINS)
        rows = rows[pd.unique(np.array([np.abs(places - target).argmin() for target in targets]))]
    return rows, box_spans(fit, name, rows)


def _stacked_bins(fit: Fit, name: str, selection: Selection) -> list[Trace]:
    """The sampled bins, one above the other."""
    axis, (rows, boxes) = covariate_axis(fit, name), _spaced_bins(fit, name, selection)
    ends = [[(end, step) for end in span] for step, box in enumerate(boxes) for span in box]
    starts, stops = np.array(ends, float).reshape(-1, 2, 2).swapaxes(0, 1)
    marker = {"color": theme.PAPER, "size": 6, "line": {"color": theme.INK, "width": 1.2}}
    units = _unit_dots(fit, axis, rows, np.arange(len(rows)), marker, [""] * len(rows))
    bars = segments(starts, stops, theme.ACCENT, 2.5) | {"name": "Bins", "yaxis": "y2"}
    return [bars, units | {"name": "Their units", "yaxis": "y2"}]


def _widths(fit: Fit, name: str, selection: Selection) -> Trace:
    """The median width of the boxes of the focal units in each stretch of the axis."""
    axis = covariate_axis(fit, name)
    rows = sample(_framed_focal(fit, axis, selection), _MOST_WIDTHS)
    scale = MICROSECONDS_PER_DAY if axis.covariate.kind == "date" else 1
    units = pd.DataFrame({"x": axis.centres[axis.slot[rows]], "width": box_widths(fit, name, rows)})
    few = axis.covariate.kind == "category" or units["x"].nunique() <= _WIDTH_STRETCHES
    stretches = units.groupby(axis.slot[rows] if few else pd.cut(units["x"], _WIDTH_STRETCHES))
    medians = stretches.median()
    x, y = medians["x"].to_numpy(), medians["width"].to_numpy() / scale
    hover = "Median width %{y:,.4~r}, of %{customdata:,} boxes<extra></extra>"
    return curve(x, y, theme.ACCENT, 2, yaxis="y3", hovertemplate=hover) | {
        "name": "Median width",
        "mode": "markers" if axis.covariate.kind == "category" else "lines+markers",
        "marker": {"color": theme.ACCENT, "size": 6},
        "customdata": stretches.size().tolist(),
    }


def _outcome_points(fit: Fit, axis: Axis, rows: np.ndarray, arm: bool) -> Trace:
    def facts(row: int) -> str:
        own = [] if fit.outcome.follow_up else [f"Outcome {outcome_text(fit, row)}"]
        return "".join(f"<br>{theme.escape(fact)}" for fact in (*own, *hover_facts(fit, row)))

    up, marker = outcome_axis(fit), theme.arm_marker(arm, 5, 0.3)
    legend = {"name": theme.shortened(fit.study.arm_name(arm), 24), "showlegend": True}
    if fit.outcome.binary:
        heights = outcome_heights(fit)[up.values[up.slot[rows]].astype(int)]
    else:
        heights = up.place(rows, 1)
    return _unit_dots(fit, axis, rows, heights, marker, list(map(facts, rows))) | legend


def _unit_dots(
    fit: Fit, axis: Axis, rows: np.ndarray, y: np.ndarray, marker: Trace, more: list[str]
) -> Trace:
    names = unit_names(fit)[rows]
    hovered = zip(map(theme.escape, names), axis.texts(rows), more, strict=True)
    texts = [f"<b>Unit {unit}</b><br>Value {value}{rest}" for unit, value, rest in hovered]
    return dots(axis.place(rows), y, marker, texts, customdata=[[unit] for unit in names])


def _predicted_curve(fit: Fit, axis: Axis, arm: bool) -> Trace:
    """The mean prediction near each value, by sampling weight. It has gaps where no unit is."""
    predicted = fit.predictions.under(arm)
    observed = axis.to_scale
    positions, predicted = axis.centres[axis.slot[observed]], predicted[observed]
    sampling = fit.study.sample_weights[observed]
    is_category = axis.covariate.kind == "category"
    if is_category or len(axis.values) <= 12:
        x, place = np.unique(positions, return_inverse=True)
        y = np.bincount(place, sampling * predicted) / np.bincount(place, sampling)
    else:
        counts, totals, sum_x, sum_y = (
            gaussian_filter1d(np.histogram(positions, _SMOOTHING_CELLS, weights=weights)[0], 2)
            for weights in (
                np.ones(len(positions)),
                *(sampling * v for v in (1, positions, predicted)),
            )
        )
        totals = np.where(counts > 0.05, totals, np.nan)
        x, y = sum_x / totals, sum_y / totals
    y = y if fit.outcome.binary else outcome_axis(fit).locate(y)
    name, dash = ("Predicted if treated", "dash") if arm else ("Predicted if not", "solid")
    marker = theme.arm_marker(arm, 14) | {"line": {"color": theme.INK, "width": 1.5}}
    mode = "markers" if is_category or len(x) == 1 else "lines"
    return curve(x, y, theme.ARM_COLOURS[arm], 3, dash, name=name, mode=mode, marker=marker)
