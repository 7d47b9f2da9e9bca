"""The box map: units on two covariates, with one unit's box and group.

Each point's `customdata` is its unit's name and, for a focal unit, its box as JSON spans on x and
on y, so that a page can draw a box on hover without asking the server.
"""

import json
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.landmarks import most_constrained
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.plots import theme
from ahb.plots.axis import Axis, Span, covariate_axis, outcome_axis
from ahb.plots.sampling import drawn_rows, sample, sample_note
from ahb.plots.selection import Selection
from ahb.plots.spans import box_spans, opening_view
from ahb.plots.traces import Trace, dots
from ahb.study.estimand import ARM_NAMES
from ahb.wording.names import unit_names

MOST_BACKGROUND_POINTS = 4_000
MOST_MEMBERS = theme.MOST_POINTS - MOST_BACKGROUND_POINTS


def default_axes(fit: Fit) -> tuple[str, str | None]:
    """The two most constrained covariates. With only one, y is None: the outcome."""
    first, *rest = most_constrained(fit)
    return first, rest[0] if rest else None


def box_map(
    fit: Fit,
    x: str | None = None,
    y: str | None = None,
    match: UnitMatch | None = None,
    selection: Selection = (),
) -> go.Figure:
    x = x or default_axes(fit)[0]
    y = y or next((name for name in most_constrained(fit) if name != x), None)
    drawn, others = drawn_rows(fit, MOST_BACKGROUND_POINTS, selection)
    opacity = {True: 0.55, False: 0.35}
    size = 6 if len(fit.study) < MOST_BACKGROUND_POINTS else 4
    arms = [
        _points(fit, x, y, drawn[fit.study.t[drawn] == arm], ARM_NAMES[arm])
        | {"marker": theme.arm_marker(arm, size + arm, opacity[arm])}
        for arm in (False, True)
    ]
    if len(others):
        grey = {"marker": theme.left_out_marker(size), "legendrank": 1003}
        arms.insert(0, _points(fit, x, y, others, "Not selected") | grey)
    traces, layout = map_unit_parts(fit, x, y, match)
    across, up = _axes(fit, x, y)
    meta = {"ticks": {"xaxis": across.tick_sets, "yaxis": up.tick_sets}}
    figure = theme.new_figure(uirevision=f"{x}\n{y}", meta=meta, **layout)
    return figure.add_traces([*arms, *traces])


def map_unit_parts(
    fit: Fit, x: str, y: str | None, match: UnitMatch | None
) -> tuple[list[Trace], dict[str, Any]]:
    """The last traces, and the layout, that change with the selected unit."""
    across, up = _axes(fit, x, y)
    own = np.array([match.row] if match else [], int)
    members = sample(match.members, MOST_MEMBERS) if match else own
    traces: list[Trace] = []
    # The unit's matches are the other arm, and are drawn last so that nothing hides them.
    own_arm = bool(match and fit.study.t[match.row])
    for arm in (own_arm, not own_arm):
        rows = members[fit.study.t[members] == arm]
        size = (10 if len(rows) < 40 else 7 if len(rows) < 400 else 5) + arm
        marker = theme.arm_marker(arm, size) | {"line": {"color": theme.INK, "width": size / 10}}
        points = _points(fit, x, y, rows, f"{ARM_NAMES[arm]} in box")
        traces.append(points | {"marker": marker, "legendrank": 1001 + arm})
    marker = theme.arm_marker(own_arm, 15) | {"line": {"color": theme.INK, "width": 2}}
    traces.append(_points(fit, x, y, own, "Selected") | {"marker": marker, "showlegend": False})
    x_spans, y_spans = _spans(fit, x, y, match) if match else ([], [])
    wash = theme.translucent(theme.ACCENT, 0.07)
    style = {"line": {"color": theme.ACCENT, "width": 2}, "fillcolor": wash}
    boxes = [
        {"type": "rect", "name": "box", "x0": x0, "x1": x1, "y0": y0, "y1": y1} | style
        for (x0, x1), (y0, y1) in product(x_spans, y_spans)
    ]
    return traces, {
        "shapes": [*across.lane_shapes("x"), *up.lane_shapes("y"), *boxes],
        "annotations": [
            {"x": at, "y": height, "text": f"Unit {theme.shortened(unit_names(fit)[row], 20)}"}
            | {"ax": 30, "ay": -34, "standoff": 7, "arrowhead": 0, "arrowwidth": 1.5}
            | {"arrowcolor": theme.INK, "bgcolor": theme.INK, "font": {"color": theme.PAPER}}
            for row, at, height in zip(own, traces[-1]["x"], traces[-1]["y"], strict=True)
        ],
        "xaxis": across.layout(_shown(fit, x, x_spans)),
        "yaxis": up.layout(_shown(fit, y, y_spans)),
    }


def map_notes(
    fit: Fit, x: str, y: str | None, match: UnitMatch | None, selection: Selection = ()
) -> list[str]:
    """What a reader would otherwise misread."""
    across, up = _axes(fit, x, y)
    x_spans, y_spans = _spans(fit, x, y, match) if match else ([], [])
    notes = []
    if match:
        seem_inside = (_within(across, x_spans) & _within(up, y_spans)).sum() - len(match.members)
        if seem_inside:
            notes.append(
                f"Units in the rectangle but outside the box on another covariate: {seem_inside:,}."
            )
        if len(match.members) > MOST_MEMBERS:
            notes.append(f"{MOST_MEMBERS:,} of the {len(match.members):,} members are drawn.")
    in_view = _within(across, [_shown(fit, x, x_spans)]) & _within(up, [_shown(fit, y, y_spans)])
    if not in_view.all():
        notes.append(f"Units beyond the opening view: {(~in_view).sum():,}; double-click for all.")
    if len(across.lanes) or len(up.lanes):
        notes.append("A shaded band is one value, widened to spread out the units that share it.")
    elif any((axis.right > axis.left).mean() > 0.5 for axis in (across, up)):
        notes.append("Units that share a value are spread out around it.")
    drawn = np.concatenate(drawn_rows(fit, MOST_BACKGROUND_POINTS, selection))
    return [*notes, note] if (note := sample_note(fit, drawn, selection)) else notes


def _axes(fit: Fit, x: str, y: str | None) -> tuple[Axis, Axis]:
    return covariate_axis(fit, x), outcome_axis(fit) if y is None else covariate_axis(fit, y)


def _spans(fit: Fit, x: str, y: str | None, match: UnitMatch) -> tuple[list[Span], list[Span]]:
    across, up = _axes(fit, x, y)
    y_spans = [up.extent] if y is None else up.spans(up.slot[match.members])
    return across.spans(across.slot[match.members]), y_spans


def _within(axis: Axis, spans: list[Span]) -> np.ndarray:
    inside = [(low <= axis.centres) & (axis.centres <= high) for low, high in spans]
    return np.any(inside, axis=0)[axis.slot]


def _shown(fit: Fit, name: str | None, spans: list[Span]) -> Span:
    return outcome_axis(fit).extent if name is None else opening_view(fit, name, spans)


def _points(fit: Fit, x: str, y: str | None, rows: np.ndarray, name: str) -> Trace:
    across, up = _axes(fit, x, y)
    names, show = unit_names(fit)[rows], fit.amounts
    is_focal = np.isin(rows, fit.focal)
    focal = rows[is_focal]
    y_spans = [[up.extent]] * len(focal) if y is None else box_spans(fit, y, focal)
    boxes = np.full(len(rows), "", object)
    boxes[is_focal] = list(map(json.dumps, zip(box_spans(fit, x, focal), y_spans, strict=True)))
    lines = fit.units.loc[focal, ["cate", "n_treated", "n_control"]]
    effects = {
        row: f"Effect <b>{theme.escape(show(cate, signed=True))}</b><br>"
        f"Box: {treated:,} treated, {controls:,} controls"
        for row, cate, treated, controls in lines.itertuples()
    }
    x_name, y_name = (theme.shortened(axis.covariate.name, 40) for axis in (across, up))
    texts = [
        f"<b>Unit {theme.escape(unit)}</b> · {ARM_NAMES[fit.study.t[row]]}<br>"
        f"{x_name}: {a}<br>{y_name}: {b}<br>{effects.get(row, 'Click to find its box')}"
        for row, unit, a, b in zip(rows, names, across.texts(rows), up.texts(rows), strict=True)
    ]
    # Plotly checks and copies a list item by item, and an array at once.
    trace = dots(across.place(rows, 0), up.place(rows, 1), {}, np.array(texts, object), name=name)
    kind = "scattergl" if len(fit.study) > theme.MOST_SVG_POINTS else "scatter"
    return trace | {"type": kind, "customdata": np.column_stack([names, boxes])}
