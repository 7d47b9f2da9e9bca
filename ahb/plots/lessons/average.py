"""Step 5: one unit's weights, or every unit's difference, beside the Love plot."""

import numpy as np
import plotly.graph_objects as go

from ahb.lessons.average import Averaged
from ahb.plots.balance import love_plot
from ahb.plots.lessons.canvas import Options, axis, canvas, choice, note, points, show, star
from ahb.plots.theme import ACCENT, INK
from ahb.plots.traces import Trace, curve

_LEFT, _RIGHT = (0, 0.5), (0.62, 1)
_BINS = 24


def average_plot(shown: Averaged, stage: str) -> go.Figure:
    """`stage` is "matches", "weights" or "average"."""
    traces, layout = _differences(shown) if stage == "average" else _weights(shown, stage)
    love = love_plot(shown.balance)
    rows = love.layout.yaxis
    ticks: Options = {"tickvals": rows.tickvals, "ticktext": rows.ticktext, "range": rows.range}
    figure = canvas(
        meta=choice(shown.unit, shown.fit.unit_ids[shown.fit.focal]),
        xaxis2=axis("Gap between the arms (SMD)", domain=_RIGHT, anchor="y2", rangemode="tozero"),
        yaxis2=axis(anchor="x2", ticklabelstandoff=8, **ticks),
        **layout,
    )
    figure.add_traces(traces)
    for trace in love.data:
        if trace.name not in ("In boxes", "Balanced" if stage == "matches" else None):
            figure.add_trace(trace.update(xaxis="x2", yaxis="y2", customdata=None, marker_size=12))
    return figure


def _weights(shown: Averaged, stage: str) -> tuple[list[Trace], Options]:
    match, fit = shown.match, shown.fit
    order = np.argsort(match.distances, kind="stable")
    rows, places = match.matches[order], list(range(len(order)))
    bars = [(shown.by_likeness, "white", INK), (match.weights, ACCENT, ACCENT)]
    traces = [
        {"type": "bar", "orientation": "h", "x": weights[order], "y": places, "showlegend": False}
        | {"marker": {"color": fill, "line": {"color": edge, "width": 1.5}}}
        | {"hovertemplate": "%{x:.1%}<extra></extra>"}
        for weights, fill, edge in bars[: 1 + (stage == "weights")]
    ]
    names = [f"Unit {fit.unit_ids[row]}: y = {show(fit.outcome.values[row])}" for row in rows]
    widest = 1.05 * max(match.weights.max(), shown.by_likeness.max())
    title = f"Weight as a match of unit {shown.unit}, closest first"
    return traces, {
        "xaxis": axis(title, domain=_LEFT, tickformat=".0%", range=(0, widest)),
        "yaxis": axis(
            tickvals=places,
            ticktext=names,
            ticklabelstandoff=6,
            range=(len(rows) - 0.4, -0.6),
            showgrid=False,
        ),
    }


def _differences(shown: Averaged) -> tuple[list[Trace], Options]:
    """One point for each unit, stacked in bins."""
    fit, mean = shown.fit, shown.fit.effect.estimate
    differences = fit.units["difference"]
    edges = np.histogram_bin_edges(differences, _BINS)
    bins = np.digitize(differences, edges[1:-1])
    heights = differences.groupby(bins).rank(method="first").to_numpy()
    xy, top = np.column_stack([(edges[bins] + edges[bins + 1]) / 2, heights]), heights.max() + 2
    traces = [
        points(xy, True, 10, 0.7, labels=fit.unit_ids[fit.focal].to_numpy()),
        curve([mean, mean], [0, top], ACCENT),
        star(xy[fit.focal == shown.match.row][0], name=f"Unit {shown.unit}"),
    ]
    return traces, {
        "xaxis": axis("Each treated unit’s difference from its matches", domain=_LEFT),
        "yaxis": axis("Units", range=(0, top), showgrid=False),
        "annotations": [note("<b>Mean</b>", mean, top - 0.6, ACCENT, xanchor="left", xshift=4)],
    }
