"""The strengths at which a hidden confounder erases the effect, beside the covariates' own."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import number_text
from ahb.diagnostics.results import Sensitivity
from ahb.fit.fit import Fit
from ahb.plots.theme import (
    ACCENT,
    INK,
    MUTED,
    WARNING,
    escape,
    new_figure,
    shortened,
    translucent,
    wrapped,
)
from ahb.plots.traces import Trace, curve, dots
from ahb.wording.text import term_label

_MOST_LABELS = 5
_LONGEST_LABEL = 20
_LETTER_WIDTH, _LINE_HEIGHT = 0.018, 0.06  # as shares of the panel


def sensitivity_plot(sensitivity: Sensitivity, fit: Fit | None = None) -> go.Figure:
    """In the labels and amounts of `fit`.

    Both axes are square roots, which spreads out the small shares where most covariates lie.
    """
    benchmarks, value = sensitivity["benchmarks"], sensitivity["robustness_value"]
    points = np.array([[b["treatment_share"], b["outcome_share"]] for b in benchmarks])
    points = np.sqrt(points.reshape(-1, 2))
    reach = np.minimum(1.2 * points.max(axis=0, initial=max(1.3 * np.sqrt(value), 0.1)), 1)
    figure = new_figure(
        height=440,
        xaxis=_axis("Treatment share: how much it would change the weights", reach[0]),
        yaxis=_axis("Outcome share: unexplained variance it explains", reach[1]),
    )
    if 0 < value < 1:
        x, y = _frontier(value)
        shaded: Trace = {"fill": "toself", "fillcolor": translucent(WARNING, 0.1)}
        x, y = np.append(x, [2, 2, x[0]]), np.append(y, [0, 2, 2])
        figure.add_trace(curve(x, y, WARNING, 2, name="Could erase the estimate", **shaded))
    if 0 < (for_interval := sensitivity["robustness_value_interval"]) < 1:
        x, y = _frontier(for_interval)
        figure.add_trace(curve(x, y, MUTED, 2, "dash", name="Interval could reach zero"))
    at, cross = [np.sqrt(value)], {"symbol": "x", "size": 10, "color": INK}
    named: Trace = {"name": f"Robustness value ({value:.1%})", "hoverlabel": {"namelength": -1}}
    figure.add_trace(dots(at, at, cross, hoverinfo="name", **named))
    names = [term_label(fit, b["covariate"]) for b in benchmarks]
    show = fit.amounts if fit else number_text
    texts = [
        f"{wrapped(name)}<br>Outcome share {b['outcome_share']:.1%}<br>"
        f"Treatment share {b['treatment_share']:.1%}<br>Bias up to {escape(show(b['bias']))}"
        for name, b in zip(names, benchmarks, strict=True)
    ]
    marker, name = {"size": 9, "color": ACCENT}, "As strong as a covariate"
    trace = dots(points[:, 0], points[:, 1], marker, texts, name=name, cliponaxis=False)
    trace |= {"mode": "markers+text", "text": _labels(names, points / reach)}
    trace |= {"textposition": "top center", "customdata": [b["covariate"] for b in benchmarks]}
    return figure.add_trace(trace)


def _frontier(robustness: float) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of shares that give the same bias as this one on both sides."""
    treatment = np.linspace(0.03, 1, 300) ** 4
    outcome = robustness**2 / (1 - robustness) * (1 - treatment) / treatment
    return np.sqrt(treatment), np.sqrt(np.minimum(outcome, 4))


def _labels(names: list[str], places: np.ndarray) -> list[str]:
    """The strongest covariates' names, except where one would run into another."""
    widths = _LETTER_WIDTH * np.array([min(len(name), _LONGEST_LABEL) for name in names])
    named: list[int] = []
    for k, place in enumerate(places):
        across, up = np.abs(places[named] - place).T
        crowded = (across < (widths[named] + widths[k]) / 2) & (up < _LINE_HEIGHT)
        if len(named) < _MOST_LABELS and not crowded.any():
            named.append(k)
    return [shortened(name, _LONGEST_LABEL) if k in named else "" for k, name in enumerate(names)]


def _axis(title: str, reach: float) -> dict[str, Any]:
    percents = [0, 1, 5, 10, 20, 40, 60, 80, 100] if reach > 0.4 else [0, 0.1, 0.5, 1, 2, 5, 10, 15]
    return {
        "title": {"text": title},
        "range": [0, reach],
        "tickvals": np.sqrt(np.array(percents) / 100),
        "ticktext": [f"{percent}%" for percent in percents],
        "ticklabelstandoff": 6,
    }
