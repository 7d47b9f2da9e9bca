"""The report's own histograms. The dashboard's run from one person's value to another's."""

import numpy as np
import plotly.graph_objects as go

from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.plots import theme
from ahb.plots.balance import arm_steps, before_and_after
from ahb.plots.models import chance_ticks
from ahb.plots.unit_effects import with_average
from ahb.report.disclosure import full_bars, round_edges
from ahb.wording.sentences import effect_scale, outcome_phrase


def effects_histogram(fit: Fit, fewest: int) -> go.Figure | None:
    """None where there are too few units, or too few different effects, for safe bars."""
    effects, show = fit.units["cate"].to_numpy(), fit.amounts
    if (edges := round_edges(effects, fewest)) is None:
        return None
    bars, step = full_bars(effects, np.ones(len(effects), bool), edges, fewest), edges[1] - edges[0]
    if len(bars) < 2:
        return None
    show = show.for_step(step)
    texts = [show.interval(bar.low, bar.high) for bar in bars]
    texts[0], texts[-1] = f"below {show(bars[0].high)}", f"{show(bars[-1].low)} or more"
    counts = np.array([bar.rows.sum() for bar in bars])
    sizes = np.array([fit.matching.focal_weights[fit.focal][bar.rows].sum() for bar in bars])
    widths = np.array([bar.high - bar.low for bar in bars])
    title = f"A unit's estimated effect on {outcome_phrase(fit)}{effect_scale(fit)}"
    figure = theme.new_figure(
        height=300,
        xaxis_title=theme.wrapped(title, 100),
        yaxis={
            "title": {"text": "Units" + ", weighted" * is_weighted(fit.outcome)},
            "ticklabelstandoff": 8,
        },
    ).add_bar(
        x=[show.factor * (bar.low + bar.high) / 2 for bar in bars],
        y=(sizes * step / widths).tolist(),
        width=(show.factor * (widths - 0.06 * step)).tolist(),
        marker_color=theme.translucent(theme.ACCENT, 0.55),
        hovertext=[
            theme.escape(f"{count:,} units: {text}")
            for count, text in zip(counts, texts, strict=True)
        ],
        hoverinfo="text",
    )
    return with_average(figure, fit)


def overlap_histogram(fit: Fit, fewest: int) -> go.Figure | None:
    """The arms share their bars, or their tails would fold apart and show a gap that is not there.

    None where only one bar is safe: it would make any two arms look alike.
    """
    logits, t = fit.predictions.logit, fit.study.t
    if (edges := round_edges(logits, fewest)) is None:
        return None
    bars = full_bars(logits, np.array([t, ~t]), edges, fewest)
    if len(bars) < 2:
        return None
    ends = np.array([*(bar.low for bar in bars), bars[-1].high])
    figure = before_and_after("Estimated chance of treatment", **chance_ticks(edges))
    for panel, weights in (("", fit.study.sample_weights), ("2", fit.weights)):
        for arm in (False, True):
            ours = weights * (t == arm)
            shares = np.array([ours[bar.rows].sum() for bar in bars]) / ours.sum()
            heights = (shares / (np.diff(ends) / (edges[1] - edges[0]))).round(4)
            dash = "solid" if arm else "dot"
            figure.add_trace(arm_steps(fit, ends, heights, arm, panel, dash=dash))
    return figure.update_layout(height=320, margin_t=60, legend_y=1.1)
