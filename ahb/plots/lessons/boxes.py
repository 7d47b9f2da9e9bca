"""Steps 4 and 6: a box around one unit, among the units that reward it and cost it."""

import numpy as np
import plotly.graph_objects as go

from ahb.fit.fit import Fit
from ahb.lessons.growth import MESH, Growth
from ahb.lessons.scoring import Contest, Scored, terms
from ahb.lessons.studies import plane
from ahb.plots.lessons.canvas import (
    Options,
    arm_keys,
    canvas,
    choice,
    key,
    note,
    outline,
    points,
    star,
    zero_to_one_axis,
)
from ahb.plots.theme import ACCENT, INK, MUTED, PAPER, translucent
from ahb.plots.traces import Trace

_SURFACE_TITLES = ("Predicted without treatment", "Predicted with treatment")
_WASH = translucent(ACCENT, 0.1)


def surfaces_plot(growth: Growth, surfaces: np.ndarray) -> go.Figure:
    fit, xy, t = growth.fit, plane(growth.fit), growth.fit.study.t
    figure = canvas(
        meta=_choice(fit, growth.unit),
        xaxis=zero_to_one_axis("Covariate x1", domain=(0, 0.48)),
        yaxis=zero_to_one_axis("Covariate x2"),
        xaxis2=zero_to_one_axis("Covariate x1", domain=(0.52, 1), anchor="y2"),
        yaxis2=zero_to_one_axis(anchor="x2", showticklabels=False),
        annotations=[_surface_title(0, ""), _surface_title(1, "2")],
    )
    for arm, number in enumerate(("", "2")):
        on: Options = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        labels = fit.unit_ids.to_numpy()[t == arm]
        figure.add_traces(
            [
                _contours(surfaces, arm, 1, on),
                points(xy[t == arm], bool(arm), 7, 0.6, labels=labels, **on),
                star(xy[growth.unit], **on),
            ]
        )
    return figure


def growth_plot(growth: Growth, position: int, surfaces: np.ndarray) -> go.Figure:
    """The frame's box on the map, and on both surfaces beside it."""
    fit, frame = growth.fit, growth.frames[position]
    bounds, before = frame.scored.bounds, growth.frames[position - 1].scored.bounds
    bare: Options = {"showticklabels": False}
    figure = canvas(
        meta=_choice(fit, growth.unit),
        xaxis=zero_to_one_axis("Covariate x1", domain=(0, 0.66)),
        yaxis=zero_to_one_axis("Covariate x2"),
        xaxis2=zero_to_one_axis(domain=(0.7, 1), anchor="y2", **bare),
        yaxis2=zero_to_one_axis(domain=(0.5, 0.92), anchor="x2", **bare),
        xaxis3=zero_to_one_axis(domain=(0.7, 1), anchor="y3", **bare),
        yaxis3=zero_to_one_axis(domain=(0, 0.42), anchor="x3", **bare),
        annotations=[
            _surface_title(arm, number) | {"text": text}
            for arm, number, text in ((0, "2", "Without treatment"), (1, "3", "With treatment"))
        ],
    )
    figure.add_traces(
        [
            outline(bounds, ACCENT, 4, fill="toself", fillcolor=_WASH),
            outline(before, MUTED, 1.5, "dot", visible=frame.kind not in ("unit", "group")),
            *_units(fit, growth.unit, growth.gamma, frame.scored, np.ones(len(fit.study), bool)),
        ]
    )
    if frame.face is not None:
        figure.add_annotation(_face_arrow(bounds, before, frame.face))
    if frame.kind == "group":
        figure.add_trace(outline(growth.best.scored.bounds, INK, 2.5, "dash", name="Exact box"))
    for arm, number in enumerate("23"):
        on: Options = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        unit = star(plane(fit)[growth.unit], 14, **on)
        figure.add_traces([_contours(surfaces, arm, 2, on), outline(bounds, INK, **on), unit])
    return figure


def contest_plot(contest: Contest, attempt: Scored) -> go.Figure:
    """The user's box is the figure's only shape, which the page lets them drag."""
    (x0, x1), (y0, y1) = attempt.bounds.tolist()
    edge = {"color": ACCENT, "width": 4}
    figure = canvas(
        meta=_choice(contest.fit, contest.unit),
        xaxis=zero_to_one_axis("Covariate x1"),
        yaxis=zero_to_one_axis("Covariate x2"),
        shapes=[
            go.layout.Shape(type="rect", x0=x0, x1=x1, y0=y0, y1=y1, line=edge, fillcolor=_WASH)
        ],
    )
    return figure.add_traces(
        [
            *_units(contest.fit, contest.unit, contest.gamma, attempt, contest.eligible),
            outline(contest.best.scored.bounds, INK, 2.5, "dash", name="Exact box"),
        ]
    )


def _choice(fit: Fit, unit: int) -> Options:
    return choice(fit.unit_ids[unit], fit.unit_ids[fit.study.t])


def _face_arrow(bounds: np.ndarray, before: np.ndarray, face: tuple[int, int]) -> Options:
    """Of one length, so that a small move shows too."""
    covariate, side = face
    tip, tail = bounds.mean(axis=1), [0, 0]
    tip[covariate] = bounds[covariate, side]
    tail[covariate] = -36 if bounds[covariate, side] > before[covariate, side] else 36
    style = {"arrowcolor": INK, "arrowwidth": 4, "arrowhead": 2, "arrowsize": 0.8}
    return {"x": tip[0], "y": tip[1], "ax": tail[0], "ay": -tail[1], "text": "", **style}


def _units(fit: Fit, unit: int, gamma: float, box: Scored, shown: np.ndarray) -> list[Trace]:
    xy, labels, costly = plane(fit), fit.unit_ids.to_numpy(), terms(fit, unit, gamma) >= 0
    inside = np.isin(np.arange(len(xy)), box.rows)
    traces = [*arm_keys(), key("Rewarding", "square", INK)]
    traces.append(key("Costly", "square-open", INK))
    for member, size in ((False, 8), (True, 11)):
        for hollow in (True, False):
            opacity = 1 if member else 0.45 if hollow else 0.7
            for arm in (False, True):
                rows = shown & (inside == member) & (costly == hollow) & (fit.study.t == arm)
                traces.append(
                    points(xy[rows], arm, size, opacity, hollow=hollow, labels=labels[rows])
                )
    return [*traces, star(xy[unit], name=f"Unit {labels[unit]}")]


def _contours(surfaces: np.ndarray, arm: int, spacing: float, on: Options) -> go.Contour:
    """Both arms share one scale, and every line carries its value."""
    levels = {"start": np.ceil(surfaces.min()), "end": np.floor(surfaces.max()), "size": spacing}
    return go.Contour(
        x=MESH.tolist(),
        y=MESH.tolist(),
        z=surfaces[arm].round(2).tolist(),
        colorscale=[[0, translucent(PAPER, 0)], [1, translucent(ACCENT, 0.14)]],
        contours={**levels, "showlabels": True, "labelfont": {"size": 15, "color": INK}},
        line={"color": MUTED, "width": 1},
        showscale=False,
        hoverinfo="skip",
        **on,
    )


def _surface_title(arm: int, number: str) -> Options:
    above = {"xref": f"x{number} domain", "yref": f"y{number} domain", "yanchor": "bottom"}
    return note(f"<b>{_SURFACE_TITLES[arm]}</b>", 0.5, 1, **above)
