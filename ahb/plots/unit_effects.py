"""The distribution of unit effects. Those far from the rest share a hatched bar at each end."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import Amounts
from ahb.fit.fit import Fit
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.plots import theme
from ahb.plots.axis import Span
from ahb.plots.bulk import bulk
from ahb.plots.marks import Mark, line, with_marks
from ahb.plots.selection import Selection, selected
from ahb.wording.names import unit_names
from ahb.wording.sampling import weighted_by
from ahb.wording.sentences import effect_scale
from ahb.wording.times import by_horizon


def unit_effects(fit: Fit, match: UnitMatch | None = None, selection: Selection = ()) -> go.Figure:
    """Each bar's `customdata` names the unit nearest its middle."""
    everyone: dict[str, Any] = _bars(fit, ())
    everyone |= {"name": "All units", "marker_color": theme.FAINT}
    title = theme.shortened(fit.outcome.label, 36)
    title += theme.escape(by_horizon(fit, "") + effect_scale(fit))
    counted = "Weighted units" if weighted_by(fit) else "Units"
    figure = theme.new_figure(
        xaxis={"title": f"Effect on {title}"},
        yaxis={"title": counted, "range": [0, 1.3 * everyone["y"].max()]},
        hovermode="x",
        dragmode=False,
        barmode="overlay",
        showlegend=False,  # it would take the first bar's hatching for all
    ).add_bar(**everyone)
    if selection:
        figure.update_traces(hoverinfo="skip")
        figure.add_bar(**_bars(fit, selection), name="Selection", marker_color=theme.MUTED)
        corner = {"xref": "paper", "x": 1, "yref": "paper", "y": 0.75, "showarrow": False}
        figure.add_annotation(text="Stronger: the selection", font_color=theme.MUTED, **corner)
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
    at = _drawn(fit, effect) * fit.amounts.factor
    return [line(float(at), f"Unit {name}: {fit.amounts(effect, signed=True)}")]


def effects_note(fit: Fit) -> str:
    effects = fit.units["cate"].to_numpy()
    beyond = (_drawn(fit, effects) != effects).sum()
    notes = [f"Bars are {by}."] if (by := weighted_by(fit)) else []
    return " ".join(notes + [f"Hatched: the {beyond:,} that lie further out."] * bool(beyond))


def effects_under(fit: Fit, span: Span) -> Span:
    """The effects that a stretch of the axis stands for. A hatched bar is taken whole."""
    edges, (low, high) = _edges(fit)[0] * fit.amounts.factor, span
    return (
        -np.inf if low < edges[0] else min(low, edges[-1]),
        np.inf if high > edges[-1] else max(high, edges[0]),
    )


@per_fit
def _edges(fit: Fit) -> tuple[np.ndarray, Amounts]:
    """Of the bars that are to scale, and a format that writes them in full."""
    effects, show = fit.units["cate"].to_numpy(), fit.amounts
    bars = int(np.clip(2 * np.sqrt(len(effects)), 8, 50))
    low, high = np.clip(bulk(effects, effects), effects.min(), effects.max())
    # Effects that differ only by rounding error still need a range to be binned over.
    margin = max(0.0, 10.0**-show.decimals / show.factor - (high - low)) / 2
    low, high = low - margin, high + margin
    # Edges lie on numbers that can be written in full, so that a bar's words are true of its units.
    show = show.for_step((high - low) / bars / 10)
    scale = 10.0**show.decimals * show.factor
    first, last = np.floor(low * scale), np.ceil(high * scale)
    return (first + np.ceil((last - first) / bars) * np.arange(bars + 1)) / scale, show


def _drawn(fit: Fit, effects: Any) -> np.ndarray:
    """Effects beyond the edges move to the middle of the hatched bar."""
    edges, _ = _edges(fit)
    half = (edges[1] - edges[0]) / 2
    below = np.where(effects < edges[0], edges[0] - half, effects)
    return np.where(effects > edges[-1], edges[-1] + half, below)


def _bars(fit: Fit, selection: Selection) -> dict[str, Any]:
    (edges, show), effects = _edges(fit), fit.units["cate"][selected(fit, selection)[fit.focal]]
    step, last = edges[1] - edges[0], len(edges) - 1
    bar = np.searchsorted(edges, effects, "right") - 1 - (effects == edges[-1]).to_numpy()
    distances = (effects - edges[0] - step * (bar + 0.5)).abs().groupby(bar)
    counts, nearest = distances.size(), distances.idxmin().to_numpy(int)
    filled, which = counts.index.to_numpy(), " selected" if selection else ""
    hatched = {-1: f"below {show(edges[0])}", last: f"of more than {show(edges[-1])}"}
    ranges = [hatched.get(k) or f"from {show.interval(*edges[k : k + 2])}" for k in filled]
    heights = counts.to_numpy()
    if weighted_by(fit):
        weights = fit.matching.focal_weights[effects.index]
        heights = np.bincount(np.searchsorted(filled, bar), weights)
        shares = heights / len(fit.focal)
        ranges = [
            f"{r}: {share:.1%} of the weight" for r, share in zip(ranges, shares, strict=True)
        ]
    return {
        "x": (edges[0] + step * (filled + 0.5)) * show.factor,
        "y": heights,
        "width": 0.92 * step * show.factor,
        "marker_pattern_shape": ["/" if k in hatched else "" for k in filled],
        "customdata": [[name] for name in unit_names(fit)[nearest]],
        "hovertext": [
            theme.escape(f"{count:,}{which} {words}")
            for count, words in zip(counts, ranges, strict=True)
        ],
        "hoverinfo": "text",
    }
