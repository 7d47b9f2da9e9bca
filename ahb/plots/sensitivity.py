"""The strengths at which a hidden confounder erases the effect, beside the covariates' own."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.results import Benchmark, Sensitivity
from ahb.plots.theme import ACCENT, INK, MUTED, WARNING, escape, new_figure, shortened, translucent

_MOST_LABELS = 5
_LONGEST_LABEL = 20
_LETTER_WIDTH, _LINE_HEIGHT = 0.018, 0.06  # as shares of the panel


def sensitivity_plot(sensitivity: Sensitivity) -> go.Figure:
    """Both axes are square roots, which spreads out the small shares where most covariates lie."""
    benchmarks, value = sensitivity["benchmarks"], sensitivity["robustness_value"]
    points = np.array([[b["treatment_share"], b["outcome_share"]] for b in benchmarks])
    points = np.sqrt(points.reshape(-1, 2))
    reach = np.minimum(1.2 * points.max(axis=0, initial=max(1.3 * np.sqrt(value), 0.1)), 1)
    figure = new_figure(
        height=440,
        xaxis=_axis("Treatment share: how much it would change the weights", reach[0]),
        yaxis=_axis("Outcome share: unexplained variance it explains", reach[1]),
    )
    treatment = np.linspace(0.03, 1, 300) ** 4
    for name, robustness, style in (
        ("Could erase the estimate", value, {"color": WARNING}),
        (
            "Interval could reach zero",
            sensitivity["robustness_value_interval"],
            {"color": MUTED, "dash": "dash"},
        ),
    ):
        if not 0 < robustness < 1:
            continue
        outcome = robustness**2 / (1 - robustness) * (1 - treatment) / treatment
        x, y = np.sqrt(treatment), np.sqrt(np.minimum(outcome, 4))
        shaded = "dash" not in style
        figure.add_scatter(
            x=np.append(x, [2, 2, x[0]]) if shaded else x,
            y=np.append(y, [0, 2, 2]) if shaded else y,
            fill="toself" if shaded else None,
            fillcolor=translucent(WARNING, 0.1),
            mode="lines",
            line=style,
            name=name,
            hoverinfo="skip",
        )
    figure.add_scatter(
        x=[np.sqrt(value)],
        y=[np.sqrt(value)],
        mode="markers",
        marker={"symbol": "x", "size": 10, "color": INK},
        name=f"Robustness value ({value:.1%})",
        hoverinfo="name",
        hoverlabel={"namelength": -1},
    )
    return figure.add_scatter(
        x=points[:, 0],
        y=points[:, 1],
        mode="markers+text",
        marker={"size": 9, "color": ACCENT},
        cliponaxis=False,
        name="As strong as a covariate",
        text=_labels(benchmarks, points / reach),
        textposition="top center",
        customdata=[b["covariate"] for b in benchmarks],
        hovertext=[
            f"{escape(b['covariate'])}<br>Outcome share {b['outcome_share']:.1%}<br>"
            f"Treatment share {b['treatment_share']:.1%}<br>Bias up to {b['bias']:,.5g}"
            for b in benchmarks
        ],
        hoverinfo="text",
    )


def _labels(benchmarks: list[Benchmark], places: np.ndarray) -> list[str]:
    """The strongest covariates' names, except where one would run into another."""
    names = [str(b["covariate"]) for b in benchmarks]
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
