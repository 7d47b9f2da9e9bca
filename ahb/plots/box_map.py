"""The box map: units on two covariates, with one unit's box, group and matches.

Each point's `customdata` is its unit's name and, for a focal unit, its box as JSON spans on x and
on y, so that a page can draw a box on hover without asking the server.
"""

import json
from itertools import product
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.landmarks import best_drawn
from ahb.fit.fit import Fit
from ahb.fit.follow_up import CENSORED, has_censoring, statuses
from ahb.fit.unit import UnitMatch
from ahb.plots import theme
from ahb.plots.axis import Axis, Span, axis_notes, covariate_axis, outcome_axis
from ahb.plots.sampling import drawn_rows, sample, sample_note
from ahb.plots.selection import Selection
from ahb.plots.spans import box_spans
from ahb.plots.strips import scaled
from ahb.plots.traces import Trace, dots, segments
from ahb.wording.counting import hover_facts
from ahb.wording.names import unit_names

MOST_BACKGROUND_POINTS = 4_000
MOST_MEMBERS = theme.MOST_POINTS - MOST_BACKGROUND_POINTS
MOST_MATCHES = 1_000
# Rough sizes, of the plot and of half the unit's name, and places to try for the name.
_USUAL_PIXELS, _NAME_PIXELS = np.array([440, 300]), np.array([40, 16])
_FEWEST_PIXELS = np.array([260, 240])
_NAME_OFFSETS = np.array([(x, y) for y in (40, -40, 0, 72) for x in (64, -64, 0) if x or y])
_MOST_LINKS = 30  # lines to more matches would hide the points


def default_axes(fit: Fit) -> tuple[str, str | None]:
    """With only one covariate, y is None: the outcome."""
    first, *rest = best_drawn(fit)
    return first, rest[0] if rest else None


def box_map(
    fit: Fit,
    x: str | None = None,
    y: str | None = None,
    match: UnitMatch | None = None,
    selection: Selection = (),
) -> go.Figure:
    x = x or default_axes(fit)[0]
    y = y or next((name for name in best_drawn(fit) if name != x), None)
    drawn, others = drawn_rows(fit, MOST_BACKGROUND_POINTS, selection)
    opacity = {True: 0.25, False: 0.18} if match else {True: 0.55, False: 0.35}
    size = 6 if len(fit.study) < MOST_BACKGROUND_POINTS else 4
    arms = [
        _points(fit, x, y, drawn[fit.study.t[drawn] == arm], _arm_name(fit, arm))
        | {"marker": theme.arm_marker(arm, size + arm, opacity[arm]), "showlegend": not match}
        for arm in (False, True)
    ]
    if len(others):
        grey = {"marker": theme.left_out_marker(size), "legendrank": 1003}
        arms.insert(0, _points(fit, x, y, others, "Not selected") | grey)
    traces, layout = map_unit_parts(fit, x, y, match)
    across, up = _axes(fit, x, y)
    meta = {"ticks": {"xaxis": across.tick_sets, "yaxis": up.tick_sets}}
    figure = theme.new_figure(uirevision=f"{x}\n{y}", meta=meta, **layout)
    figure.update_layout(xaxis=across.layout(), yaxis=up.layout(), legend=theme.LEGEND_ON_TOP)
    return figure.add_traces([*arms, *traces])


def map_unit_parts(
    fit: Fit, x: str, y: str | None, match: UnitMatch | None
) -> tuple[list[Trace], dict[str, Any]]:
    """The last traces, and the layout, that change with the selected unit."""
    across, up = _axes(fit, x, y)
    own = np.array([match.row] if match else [], int)
    members = sample(match.members, MOST_MEMBERS) if match else own
    traces: list[Trace] = []
    # The other arm is drawn last, and the matches over it, so that nothing hides them.
    own_arm = bool(match and fit.study.t[match.row])
    for arm in (own_arm, not own_arm):
        rows = members[fit.study.t[members] == arm]
        size = (8 if len(rows) < 40 else 6 if len(rows) < 400 else 4) + arm
        points = _points(fit, x, y, rows, f"{_arm_name(fit, arm)} in box")
        traces.append(points | {"marker": theme.arm_marker(arm, size, 0.7)})
    traces += _match_traces(fit, x, y, match, not own_arm)
    marker = theme.arm_marker(own_arm, 15) | {"line": {"color": theme.INK, "width": 2}}
    traces.append(_points(fit, x, y, own, "Selected") | {"marker": marker, "showlegend": False})
    aside, below = _name_offset((across, up), traces[-1], traces[-2]) if match else (0, 0)
    if has_censoring(fit):
        traces.insert(-1, _censored_matches(fit, x, y, match))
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
            | {"ax": aside, "ay": below, "standoff": 7, "arrowhead": 0, "arrowwidth": 1.5}
            | {"arrowcolor": theme.INK, "bgcolor": theme.INK, "font": {"color": theme.PAPER}}
            for row, at, height in zip(own, traces[-1]["x"], traces[-1]["y"], strict=True)
        ],
    }


def _name_offset(axes: tuple[Axis, Axis], own: Trace, matches: Trace) -> tuple[float, float]:
    """In pixels, right and down: where the unit's name is in the plot and furthest from a match."""
    at, others = (
        np.column_stack(
            [scaled(axis, each[letter]) for axis, letter in zip(axes, "xy", strict=True)]
        )
        * _USUAL_PIXELS
        for each in (own, matches)
    )
    places = at + _NAME_OFFSETS
    room = (np.abs(places[:, None] - others) / _NAME_PIXELS).max(axis=2).min(axis=1, initial=2)
    on_a_phone = at / _USUAL_PIXELS * _FEWEST_PIXELS + _NAME_OFFSETS
    inside = ((on_a_phone >= 0) & (on_a_phone + _NAME_PIXELS <= _FEWEST_PIXELS)).all(axis=1)
    aside, above = _NAME_OFFSETS[np.argmax(room + 10 * inside)].tolist()
    return aside, -above


def _match_traces(
    fit: Fit, x: str, y: str | None, match: UnitMatch | None, arm: bool
) -> list[Trace]:
    """Lines from the unit to its heaviest matches, and the matches, the heavier the larger."""
    rows, weights = _marked_matches(match)
    across, up = _axes(fit, x, y)
    linked = rows[:_MOST_LINKS]
    starts, ends = (
        np.column_stack([across.place(each, 0), up.place(each, 1)])
        for each in (np.full(len(linked), match.row if match else 0), linked)
    )
    points = _points(fit, x, y, rows, "Its matches")
    points["hovertext"] += np.array([f"<br>A match, weight {w:.1%}" for w in weights], object)
    marker = {"symbol": theme.ARM_SYMBOLS[arm], "size": _ring_sizes(weights), "opacity": 1}
    marker |= {"color": theme.PAPER, "line": {"color": theme.INK, "width": 2.5}}
    links = segments(starts, ends, theme.translucent(theme.INK, 0.45), 1, type=points["type"])
    return [links, points | {"marker": marker}]


def _ring_sizes(weights: np.ndarray) -> np.ndarray:
    return 8 + 10 * np.sqrt(weights)


def _censored_matches(fit: Fit, x: str, y: str | None, match: UnitMatch | None) -> Trace:
    """A cross through the ring of each."""
    rows, weights = _marked_matches(match)
    (across, up), censored = _axes(fit, x, y), statuses(fit)[rows] == CENSORED
    rows, sizes = rows[censored], _ring_sizes(weights[censored]) + 4
    marker = {"symbol": "cross-thin", "size": sizes, "line": {"color": theme.INK, "width": 2}}
    trace = dots(across.place(rows, 0), up.place(rows, 1), marker, name="Censored")
    return trace | {"type": _trace_type(fit)}


def _marked_matches(match: UnitMatch | None) -> tuple[np.ndarray, np.ndarray]:
    if match is None:
        return np.zeros(0, int), np.zeros(0)
    return match.matches[:MOST_MATCHES], match.weights[:MOST_MATCHES]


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
                f"Pale units in the rectangle ({seem_inside:,}) differ on another covariate."
            )
        if len(match.matches) > MOST_MATCHES:
            notes.append(f"The {MOST_MATCHES:,} heaviest matches are marked.")
        if len(match.members) > MOST_MEMBERS:
            notes.append(f"{MOST_MEMBERS:,} of the {len(match.members):,} members are drawn.")
    notes += axis_notes(across, up)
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


def _arm_name(fit: Fit, arm: bool) -> str:
    return theme.shortened(fit.study.arm_name(arm), 20)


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
    x_name, y_name = (theme.shortened(axis.covariate.label, 40) for axis in (across, up))
    arms = {arm: _arm_name(fit, arm) for arm in (False, True)}
    texts = [
        f"<b>Unit {theme.escape(unit)}</b> · {arms[fit.study.t[row]]}<br>"
        f"{x_name}: {a}<br>{y_name}: {b}<br>"
        + "".join(f"{theme.escape(fact)}<br>" for fact in hover_facts(fit, row))
        + effects.get(row, "Click to find its box")
        for row, unit, a, b in zip(rows, names, across.texts(rows), up.texts(rows), strict=True)
    ]
    # Plotly checks and copies a list item by item, and an array at once.
    trace = dots(across.place(rows, 0), up.place(rows, 1), {}, np.array(texts, object), name=name)
    return trace | {"type": _trace_type(fit), "customdata": np.column_stack([names, boxes])}


def _trace_type(fit: Fit) -> str:
    return "scattergl" if len(fit.study) > theme.MOST_SVG_POINTS else "scatter"
