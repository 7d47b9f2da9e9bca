"""Adaptive bins along one covariate: the outcomes, a sample of boxes, and their widths."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.ndimage import gaussian_filter1d

from ahb.amounts import number_text
from ahb.diagnostics.landmarks import most_constrained
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.plots import theme
from ahb.plots.axis import Axis, Span, covariate_axis
from ahb.plots.marks import Mark, band, line, with_marks
from ahb.plots.sampling import drawn_rows, sample, sample_note
from ahb.plots.selection import Selection, selected
from ahb.plots.spans import box_spans, box_widths, opening_view
from ahb.tables.covariate import MICROSECONDS_PER_DAY
from ahb.wording.names import unit_names
from ahb.wording.rule import unit_box

MOST_BINS = 20
MOST_OUTCOMES = 1_200
_FEW_VALUES = 5
_MOST_WIDTHS = 2_000
_WIDTH_STRETCHES = 16
_SMOOTHING_CELLS = 100


def default_covariate(fit: Fit) -> str:
    """The most constrained covariate that has a curve to show."""
    names = most_constrained(fit)
    ordered = (name for name in names if fit.study.covariate(name).kind != "category")
    curved = (name for name in ordered if len(covariate_axis(fit, name).values) > _FEW_VALUES)
    return next(curved, names[0])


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
    symbol = f" ({fit.outcome.symbol})" if fit.outcome.symbol else ""
    width_title = {"number": "Bin width", "date": "Width (days)", "category": "Levels in bin"}
    figure = theme.new_figure(
        uirevision=name,
        meta={"ticks": {"xaxis": axis.tick_sets}},
        yaxis={"domain": [0.55, 1], "title": theme.shortened(fit.outcome.name + symbol, 30)},
        yaxis2={
            "domain": [0.23, 0.52],
            "title": "Bins",
            "showticklabels": False,
            "showgrid": False,
            "fixedrange": True,
        },
        yaxis3={
            "domain": [0, 0.19],
            "title": width_title[axis.covariate.kind],
            "rangemode": "tozero",
            "nticks": 4,
        },
        xaxis=axis.layout(_shown(fit, name, match, selection)) | {"anchor": "y3"},
        shapes=axis.lane_shapes("x"),
    ).add_traces([*traces, *_stacked_bins(fit, name, selection), _widths(fit, name, selection)])
    return with_marks(figure, bins_marks(fit, name, match))


def bins_marks(fit: Fit, name: str, match: UnitMatch | None) -> list[Mark]:
    if match is None:
        return []
    axis = covariate_axis(fit, name)
    own = line(axis.centres[axis.slot[match.row]], f"Unit {unit_names(fit)[match.row]}")
    return [*(band(*span) for span in axis.spans(axis.slot[match.members])), own]


def bins_notes(
    fit: Fit, name: str, match: UnitMatch | None, selection: Selection = ()
) -> list[str]:
    notes = (
        [f"The outlined band is the selected unit's bin: {unit_box(fit, match.row)[name].text}."]
        if match
        else []
    )
    if _shown(fit, name, match, selection) != covariate_axis(fit, name).extent:
        notes.append("The axis is cut to where the boxes are; double-click for all of it.")
    if len(covariate_axis(fit, name).lanes):
        notes.append("A grey band is one value, widened; widths are measured without it.")
    if selection:
        notes.append("Bins and widths are the selection's; the curves are the whole sample's.")
    drawn = np.concatenate(drawn_rows(fit, MOST_OUTCOMES, selection))
    return [*notes, note] if (note := sample_note(fit, drawn, selection)) else notes


def _shown(fit: Fit, name: str, match: UnitMatch | None, selection: Selection) -> Span:
    axis = covariate_axis(fit, name)
    spans = [span for box in _spaced_bins(fit, name, selection)[1] for span in box]
    return opening_view(fit, name, spans + (axis.spans(axis.slot[match.members]) if match else []))


def _observed_focal(fit: Fit, axis: Axis, selection: Selection) -> np.ndarray:
    return fit.focal[((axis.slot < len(axis.values)) & selected(fit, selection))[fit.focal]]


@per_fit
def _spaced_bins(fit: Fit, name: str, selection: Selection) -> tuple[np.ndarray, list[list[Span]]]:
    """The focal units nearest to evenly spaced positions, and their bins."""
    axis = covariate_axis(fit, name)
    rows = _observed_focal(fit, axis, selection)
    if len(rows):
        places = axis.place(rows)
        targets = np.linspace(places.min(), places.max(), MOST_BINS)
        rows = rows[pd.unique(np.array([np.abs(places - target).argmin() for target in targets]))]
    return rows, box_spans(fit, name, rows)


def _stacked_bins(fit: Fit, name: str, selection: Selection) -> list[dict[str, Any]]:
    """The sampled bins, one above the other."""
    axis, (rows, boxes) = covariate_axis(fit, name), _spaced_bins(fit, name, selection)
    spans = [(step, span) for step, box in enumerate(boxes) for span in box]
    names = unit_names(fit)[rows]
    shared = {"type": "scatter", "yaxis": "y2", "showlegend": False}
    return [
        shared
        | {
            "name": "Bins",
            "mode": "lines",
            "x": [x for _, (low, high) in spans for x in (low, high, None)],
            "y": [y for step, _ in spans for y in (step, step, None)],
            "line": {"color": theme.ACCENT, "width": 4},
            "hoverinfo": "skip",
        },
        shared
        | {
            "name": "Their units",
            "mode": "markers",
            "x": axis.place(rows),
            "y": np.arange(len(rows)),
            "marker": {"color": theme.PAPER, "size": 6, "line": {"color": theme.INK, "width": 1.2}},
            "customdata": [[unit] for unit in names],
            "hovertext": [
                f"<b>Unit {theme.escape(unit)}</b><br>Value {value}"
                for unit, value in zip(names, axis.texts(rows), strict=True)
            ],
            "hoverinfo": "text",
        },
    ]


def _widths(fit: Fit, name: str, selection: Selection) -> dict[str, Any]:
    """The median width of the boxes of the focal units in each stretch of the axis."""
    axis = covariate_axis(fit, name)
    rows = sample(_observed_focal(fit, axis, selection), _MOST_WIDTHS)
    scale = MICROSECONDS_PER_DAY if axis.covariate.kind == "date" else 1
    units = pd.DataFrame({"x": axis.centres[axis.slot[rows]], "width": box_widths(fit, name, rows)})
    few = axis.covariate.kind == "category" or units["x"].nunique() <= _WIDTH_STRETCHES
    stretches = units.groupby(axis.slot[rows] if few else pd.cut(units["x"], _WIDTH_STRETCHES))
    medians = stretches.median()
    return {
        "type": "scatter",
        "mode": "markers" if axis.covariate.kind == "category" else "lines+markers",
        "name": "Median width",
        "yaxis": "y3",
        "showlegend": False,
        "x": medians["x"].to_numpy(),
        "y": medians["width"].to_numpy() / scale,
        "line": {"color": theme.ACCENT, "width": 2},
        "marker": {"color": theme.ACCENT, "size": 6},
        "customdata": stretches.size().tolist(),
        "hovertemplate": "Median width %{y:,.4~r}, of %{customdata:,} boxes<extra></extra>",
    }


def _outcome_points(fit: Fit, axis: Axis, rows: np.ndarray, arm: bool) -> dict[str, Any]:
    names = unit_names(fit)[rows]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": theme.ARM_NAMES[arm],
        "x": axis.place(rows),
        "y": fit.outcome.values[rows],
        "marker": theme.arm_marker(arm, 5, 0.35),
        "customdata": [[unit] for unit in names],
        "hovertext": [
            f"<b>Unit {theme.escape(unit)}</b><br>Value {value}<br>Outcome {number_text(y)}"
            for unit, value, y in zip(
                names, axis.texts(rows), fit.outcome.values[rows], strict=True
            )
        ],
        "hoverinfo": "text",
    }


def _predicted_curve(fit: Fit, axis: Axis, arm: bool) -> dict[str, Any]:
    """The mean prediction near each value. It has gaps where there are no units."""
    predicted = fit.predictions.under(arm)
    observed = axis.slot < len(axis.values)
    positions, predicted = axis.centres[axis.slot[observed]], predicted[observed]
    is_category = axis.covariate.kind == "category"
    if is_category or len(axis.values) <= 12:
        means = pd.Series(predicted).groupby(positions).mean()
        x, y = means.index.to_numpy(), means.to_numpy()
    else:
        counts, sum_x, sum_y = (
            gaussian_filter1d(np.histogram(positions, _SMOOTHING_CELLS, weights=weights)[0], 2)
            for weights in (np.ones(len(positions)), positions, predicted)
        )
        counts = np.where(counts > 0.05, counts, np.nan)
        x, y = sum_x / counts, sum_y / counts
    colour = theme.ARM_COLOURS[arm]
    return {
        "type": "scatter",
        "mode": "markers" if is_category or len(x) == 1 else "lines",
        "name": "Predicted if treated" if arm else "Predicted if not",
        "x": x,
        "y": y,
        "line": {"color": colour, "width": 3, "dash": "dash" if arm else "solid"},
        "marker": theme.arm_marker(arm, 14) | {"line": {"color": theme.INK, "width": 1.5}},
        "hoverinfo": "skip",
    }
