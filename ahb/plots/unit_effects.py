"""The distribution of unit effects."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.fit.browse import unit_names
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.fit.words import amounts
from ahb.plots import theme


def unit_effects(fit: Fit, match: UnitMatch | None = None) -> go.Figure:
    """Each bar's `customdata` names the unit nearest its middle."""
    effects, show = fit.units["cate"].to_numpy(), amounts(fit)
    bars = int(np.clip(2 * np.sqrt(len(effects)), 8, 50))
    # Effects that differ only by rounding error still need a range to be binned over.
    margin = max(0.0, 10.0**-show.decimals - np.ptp(effects)) / 2
    edges = np.linspace(effects.min() - margin, effects.max() + margin, bars + 1)
    middles = (edges[:-1] + edges[1:]) / 2
    bar = np.clip(np.searchsorted(edges, effects, "right") - 1, 0, bars - 1)
    distances = pd.Series(np.abs(effects - middles[bar])).groupby(bar)
    counts, nearest = distances.size(), fit.focal[distances.idxmin()]
    filled = counts.index.to_numpy()
    roles = fit.study.roles
    unit = " (risk difference)" if fit.study.binary else f" ({show.unit})" if show.unit else ""
    return theme.new_figure(
        xaxis={"title": f"Effect on {theme.shortened(roles.outcome, 30)}{theme.escape(unit)}"},
        yaxis={"title": "Units"},
        hovermode="x",
        dragmode=False,
        margin={"t": 44},
        **effects_selection(fit, match),
    ).add_bar(
        x=middles[filled],
        y=counts.to_numpy(),
        width=0.92 * (edges[1] - edges[0]),
        marker_color=theme.FAINT,
        customdata=[[name] for name in unit_names(fit)[nearest]],
        hovertext=[
            theme.escape(f"{count:,} from {show.interval(edges[k], edges[k + 1])}")
            for k, count in zip(filled, counts, strict=True)
        ],
        hoverinfo="text",
    )


def effects_selection(fit: Fit, match: UnitMatch | None) -> dict[str, Any]:
    """The layout that changes with the selected unit."""
    show = amounts(fit)
    marks = [("Reported average", fit.effect.estimate, theme.MUTED, "dash")]
    if match:
        name = f"Unit {theme.shortened(unit_names(fit)[match.row], 20)}"
        marks.append((name, float(match.effect["cate"]), theme.ACCENT, "solid"))
    return {
        "shapes": [
            {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
            | {"line": {"color": colour, "width": 2, "dash": dash}}
            for _, x, colour, dash in marks
        ],
        "annotations": [
            {"x": x, "yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 16 * line}
            | {"text": f"{name} {theme.escape(show(x, signed=True))}", "showarrow": False}
            | {"font": {"color": colour, "size": 12}}
            for line, (name, x, colour, _) in enumerate(marks)
        ],
    }
