"""Several runs' estimates of one effect, one per row."""

from collections.abc import Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from ahb.plots.rows import row_figure, short
from ahb.plots.theme import ACCENT, FAINT, escape, shortened


class RunEstimate(NamedTuple):
    name: str
    note: str
    estimate: float
    low: float
    high: float
    text: str


def runs_plot(runs: Sequence[RunEstimate], outcome: str) -> go.Figure:
    labels = [
        f'{short(run.name)}<br><span style="font-size:11px">{shortened(run.note, 48)}</span>'
        for run in runs
    ]
    zero = {"zeroline": True, "zerolinecolor": FAINT, "zerolinewidth": 2, "rangemode": "tozero"}
    figure = row_figure(labels, f"Effect on {short(outcome)}, with 95% interval", 40, **zero)
    figure.add_scatter(
        x=[run.estimate for run in runs],
        y=list(range(len(runs))),
        error_x={
            "array": [run.high - run.estimate for run in runs],
            "arrayminus": [run.estimate - run.low for run in runs],
            "color": ACCENT,
            "width": 0,
        },
        mode="markers",
        marker={"color": ACCENT, "size": 10},
        hovertext=[escape(run.text) for run in runs],
        hoverinfo="text",
    )
    return figure.update_yaxes(showgrid=False).update_layout(height=90 + 40 * len(runs))
