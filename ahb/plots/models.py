"""Figures about the models: the propensity's overlap, the outcome's fit, what boxes constrain."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit, logit

from ahb.diagnostics.models import constraints, model_fit
from ahb.diagnostics.overlap import ARMS
from ahb.fit.fit import Fit
from ahb.models.folds import at_most
from ahb.plots import theme
from ahb.plots.balance import arm_key, histograms
from ahb.plots.rows import row_figure, short
from ahb.plots.theme import ARM_COLOURS, ARM_SYMBOLS, escape, new_figure, translucent, wrapped
from ahb.plots.traces import Trace, curve, dots, segments
from ahb.wording.sentences import outcome_phrase
from ahb.wording.text import column_label

_CHANCES = np.array([0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999])
_CLOSE_CHANCES = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.25, 0.5])


def overlap_plot(fit: Fit) -> go.Figure:
    """The propensity by arm, on the logit scale. Ranges that only one arm reaches are shaded."""
    values, t = fit.predictions.logit, fit.study.t
    edges = np.histogram_bin_edges(values, 30)
    figure = histograms(fit, values, edges, "Chance of treatment (logit scale)")
    figure.update_xaxes(chance_ticks(edges))
    low, high = max(values[t].min(), values[~t].min()), min(values[t].max(), values[~t].max())
    ends = [(a, b) for a, b in ((values.min(), low), (high, values.max())) if a < b]
    shade = {"fillcolor": translucent(theme.MUTED, 0.14), "line_width": 0, "layer": "below"}
    legend = {"name": "One arm only", "legendgroup": "outside"}
    for axis in ("", "2"):
        panel = {"type": "rect", "xref": f"x{axis}", "yref": f"y{axis} domain", "y0": 0, "y1": 1}
        for place, (x0, x1) in enumerate(ends):
            figure.add_shape(panel | shade | legend, x0=x0, x1=x1, showlegend=not (axis or place))
    return figure


def chance_ticks(edges: np.ndarray) -> Trace:
    """For an axis of logits."""
    chances = _CHANCES if np.ptp(edges) > 7 else np.union1d(_CLOSE_CHANCES, 1 - _CLOSE_CHANCES)
    if np.ptp(edges) < 2.5:
        middle = expit(np.linspace(edges[0], edges[-1], 9)[1::2])
        chances = np.unique([float(f"{chance:.3g}") for chance in middle])
    return {"tickvals": logit(chances).tolist(), "ticktext": [f"{100 * c:.3g}%" for c in chances]}


def model_fit_plot(fit: Fit) -> go.Figure:
    """Outcomes against predictions, with the means of ten bands. `customdata` is a point's row."""
    study, table, show = fit.study, model_fit(fit), fit.outcome_amounts
    predicted, y = fit.predictions.under(study.t), study.outcome.values
    drawn = at_most(study.t, theme.MOST_SVG_POINTS // 2, 0) & (not study.outcome.binary)
    outcome = outcome_phrase(fit)
    outcome = outcome.removeprefix("the ") if study.outcome.binary else outcome
    outcome += f" ({show.symbol})" * bool(show.symbol)
    source = "out of sample" if table["out_of_sample"].all() else "as supplied"
    figure = new_figure(
        height=420,
        xaxis_title=wrapped(f"Predicted {outcome}, {source}"),
        yaxis_title=wrapped(f"Observed {outcome}", 44),
    )

    def points(x: np.ndarray, y: np.ndarray, marker: Trace, words: str, **options: Any) -> Trace:
        texts = [words.format(escape(show(a)), escape(show(b))) for a, b in zip(x, y, strict=True)]
        return dots(show.factor * x, show.factor * y, marker, texts, **options)

    for arm in (False, True):
        rows = np.flatnonzero(drawn & (study.t == arm))
        marker: Trace = {"color": ARM_COLOURS[arm], "symbol": ARM_SYMBOLS[arm], "size": 4}
        trace = points(predicted[rows], y[rows], marker, "Predicted {}<br>Observed {}")
        figure.add_trace(trace | {"customdata": rows.tolist(), "opacity": 0.3} | _group(arm))
    ends = []
    for key, arm in ARMS.items():
        pairs = pd.DataFrame({"x": predicted, "y": y})[study.t == arm]
        weights = pd.Series(study.sample_weights)[study.t == arm]
        bands = int(np.clip(len(pairs) // 15, 1, 10))
        band = np.ceil(pairs["x"].rank(pct=True) * bands)
        shares = weights / weights.groupby(band).transform("sum")
        means = pairs.mul(shares, axis=0).groupby(band).sum().to_numpy().T
        r2 = table.loc[key, "r2"]
        ends += means[0].tolist()
        name = f"{arm_key(fit, arm)}, band means" + ("" if np.isnan(r2) else f" (R² {r2:.2f})")
        marker = {"symbol": ARM_SYMBOLS[arm], "size": 9, "line": {"color": theme.PAPER, "width": 1}}
        trace = points(
            means[0], means[1], marker, "Mean predicted {}<br>Mean observed {}", name=name
        )
        line = {"color": ARM_COLOURS[arm], "width": 2}
        figure.add_trace(trace | {"mode": "lines+markers", "line": line} | _group(arm))
    reach = show.factor * np.append(predicted[drawn], ends)
    span = [reach.min(), reach.max()]
    return figure.add_trace(curve(span, span, theme.INK, 1, "dash", name="Perfect prediction"))


def _group(arm: bool) -> Trace:
    return {"legendgroup": str(arm)}


def constraints_plot(fit: Fit, most: int = 30) -> go.Figure:
    """How much the boxes shut out on each covariate. `customdata` is the covariate's name."""
    table = constraints(fit)
    shown = table.iloc[:most]
    names = [column_label(fit, name) for name in shown.index]
    labels = [short(n) + " (limited)" * v for n, v in zip(names, shown["limited"], strict=True)]
    title = "Share of all rows that a box shuts out on this covariate alone"
    if len(shown) < len(table):
        title += f" (the tightest {len(shown)} of {len(table):,})"
    figure = row_figure(labels, wrapped(title, 62), tickformat=".0%", range=[0, 1.02])
    places = np.arange(len(shown))
    figure.add_bar(
        x=shown["mean_excluded"].tolist(),
        y=places,
        orientation="h",
        name="Mean over boxes",
        marker_color=translucent(theme.ACCENT, 0.55),
        customdata=shown.index.tolist(),
        hovertext=list(map(wrapped, names)),
        hovertemplate="%{hovertext}: %{x:.0%}<extra></extra>",
    )
    starts, stops = (np.column_stack([shown[f"{q}_excluded"], places]) for q in ("q1", "q3"))
    return figure.add_trace(segments(starts, stops, theme.INK, 1.5, name="Middle half of boxes"))
