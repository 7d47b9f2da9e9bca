"""The distribution of unit effects."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import Amounts
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.plots import theme
from ahb.plots.marks import Mark, line, with_marks
from ahb.plots.selection import Selection, selected
from ahb.wording.names import unit_names
from ahb.wording.sentences import effect_scale


def unit_effects(fit: Fit, match: UnitMatch | None = None, selection: Selection = ()) -> go.Figure:
    """Each bar's `customdata` names the unit nearest its middle."""
    effects, show = fit.units["cate"].to_numpy(), fit.amounts
    bars = int(np.clip(2 * np.sqrt(len(effects)), 8, 50))
    # Effects that differ only by rounding error still need a range to be binned over.
    margin = max(0.0, 10.0**-show.decimals - np.ptp(effects)) / 2
    low, high = effects.min() - margin, effects.max() + margin
    # Edges lie on numbers that can be written in full, so that a bar's words are true of its units.
    show = show.for_step((high - low) / bars / 10)
    first, last = np.floor(low * 10.0**show.decimals), np.ceil(high * 10.0**show.decimals)
    edges = (first + np.ceil((last - first) / bars) * np.arange(bars + 1)) / 10.0**show.decimals
    everyone: dict[str, Any] = _bars(fit, edges, show, ())
    everyone |= {"name": "All units", "marker_color": theme.FAINT}
    title = theme.shortened(fit.outcome.name, 30) + theme.escape(effect_scale(fit))
    figure = theme.new_figure(
        xaxis={"title": f"Effect on {title}"},
        yaxis={"title": "Units", "range": [0, 1.1 * everyone["y"].max()]},
        hovermode="x",
        dragmode=False,
        barmode="overlay",
        legend={"x": 1, "xanchor": "right", "y": 0.92, "yanchor": "top", "orientation": "v"},
    ).add_bar(**everyone)
    if selection:
        figure.update_traces(hoverinfo="skip")
        figure.add_bar(
            **_bars(fit, edges, show, selection), name="Selection", marker_color=theme.MUTED
        )
    return with_marks(with_average(figure, fit), effects_marks(fit, match))


def with_average(figure: go.Figure, fit: Fit) -> go.Figure:
    average, dashed = fit.effect.estimate, {"color": theme.MUTED, "width": 2, "dash": "dash"}
    text = theme.escape(f"Reported average {fit.amounts(average, signed=True)}")
    label = {"text": text, "font": {"color": theme.MUTED, "size": 12}}
    at = average * fit.amounts.factor
    return figure.add_vline(at, line=dashed, annotation=label, annotation_position="top")


def effects_marks(fit: Fit, match: UnitMatch | None) -> list[Mark]:
    if match is None:
        return []
    effect, name = match.effect["cate"], unit_names(fit)[match.row]
    return [line(effect, f"Unit {name}: {fit.amounts(effect, signed=True)}")]


def _bars(fit: Fit, edges: np.ndarray, show: Amounts, selection: Selection) -> dict[str, Any]:
    effects = fit.units["cate"][selected(fit, selection)[fit.focal]]
    middles = (edges[:-1] + edges[1:]) / 2
    bar = np.clip(np.searchsorted(edges, effects, "right") - 1, 0, len(middles) - 1)
    distances = (effects - middles[bar]).abs().groupby(bar)
    counts, nearest = distances.size(), distances.idxmin().to_numpy(int)
    filled, which = counts.index.to_numpy(), " selected" if selection else ""
    return {
        "x": middles[filled],
        "y": counts.to_numpy(),
        "width": 0.92 * (edges[1] - edges[0]),
        "customdata": [[name] for name in unit_names(fit)[nearest]],
        "hovertext": [
            theme.escape(f"{count:,}{which} from {show.interval(edges[k], edges[k + 1])}")
            for k, count in zip(filled, counts, strict=True)
        ],
        "hoverinfo": "text",
    }
