"""Estimates with their intervals, one per row: by method, subgroup, rerun and run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.diagnostics.results import Comparison, Stability
from ahb.effects.estimate import Effect
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import LEVEL
from ahb.plots.rows import row_figure, short
from ahb.plots.theme import (
    ACCENT,
    FAINT,
    GRIDLINE,
    INK,
    MUTED,
    PAPER,
    WARNING,
    escape,
    shortened,
    wrapped,
)
from ahb.plots.traces import Trace, curve, dots
from ahb.wording.forest import difference_test_text, subgroup_label
from ahb.wording.sentences import POINTS, effect_scale, outcome_phrase
from ahb.wording.text import column_label, finding_text, gap_text, group_label, isolated

ZERO_LINE: Any = {
    "zeroline": True,
    "zerolinecolor": FAINT,
    "zerolinewidth": 2,
    "rangemode": "tozero",
}
_AT_THE_LEFT = {"xref": "paper", "x": 0.01, "xanchor": "left", "showarrow": False}


def comparison_plot(
    fit: Fit,
    comparison: Comparison | pd.DataFrame,
    benchmark: float | None = None,
    bounded: Sequence[str] = (),
) -> go.Figure:
    """`benchmark` marks an experiment's answer. `customdata` is the method.

    The `bounded` methods' worst SMD is given only as a bound.
    """
    table = pd.DataFrame(comparison)
    table = table.set_index("method") if "method" in table else table
    labels = [
        escape(row["label"])
        + ("" if pd.isna(row["estimate"]) else _small(_kept_and_balance(row, bounded)))
        for _, row in table.iterrows()
    ]
    figure = _forest(fit, table, labels, table.index == "ahb", "Skipped", table["skipped"], 42)
    if benchmark is not None:
        _mark(figure, fit, benchmark, "Experiment", WARNING, table)
    return figure


def subgroup_plot(fit: Fit, subgroups: pd.DataFrame) -> go.Figure:
    """A subgroup with counts only keeps its row, and says so. `customdata` is its label."""
    by, chosen = str(subgroups.index.name), [True] * len(subgroups)
    labels = [
        short(group_label(fit, by, group)) + _small(f"{n:,} unit{'s' * int(n != 1)}")
        for group, n in subgroups["units"].items()
    ]
    figure = _forest(fit, subgroups, labels, chosen, "Counts only", subgroups["reason"], 42)
    _mark(figure, fit, fit.effect.estimate, "Overall", INK, subgroups)
    # The title runs up the side, where a row has room for about six letters.
    return figure.update_layout(yaxis_title=wrapped(column_label(fit, by), 12 + 6 * len(labels)))


def forest_plot(fit: Fit, forest: pd.DataFrame) -> go.Figure:
    """Each column's subgroups, under a line with its name and its test. Chance is grey."""
    labels, places, headings = list[str](), list[int](), {}
    for name, groups in forest.groupby("column", sort=False):
        headings[len(labels)] = escape(difference_test_text(groups))
        labels.append(f"<b>{short(column_label(fit, str(name)))}</b>")
        places += range(len(labels), len(labels) + len(groups))
        labels += [short(subgroup_label(fit, str(name), group)) for group in groups["group"]]
    in_order = forest.iloc[np.argsort(pd.factorize(forest["column"])[0], kind="stable")]
    table = in_order.set_axis(places).reindex(range(len(labels)))
    differs = table["p_adjusted"] < LEVEL
    figure = _forest(fit, table, labels, differs, "Counts only", table["reason"], 25)
    _mark(figure, fit, fit.effect.estimate, "Overall", INK, table)
    across = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "line_width": 0}
    for place, test in headings.items():
        figure.add_shape(**across, y0=place - 0.42, y1=place + 0.42, fillcolor=GRIDLINE)
        figure.add_annotation(**_AT_THE_LEFT, text=test, y=place, font_size=12)
    return figure


def stability_plot(fit: Fit, stability: Stability) -> go.Figure:
    table, show = pd.DataFrame(stability["runs"]), fit.amounts
    labels = [
        escape(f"Gamma {show(run['gamma'] or 0)}" if run["kind"] == "gamma" else run["label"])
        for run in stability["runs"]
    ]
    table = table.set_index("label")
    figure = _forest(fit, table, labels, table["kind"] == "reported", "", table["kind"], 30)
    _mark(figure, fit, fit.effect.estimate, "Reported", ACCENT, table)
    return figure


def runs_plot(runs: Sequence[tuple[str, str, Effect, str]], outcome: str) -> go.Figure:
    """Each run's name, a note on it, its effect, and that effect in words."""
    labels = [short(isolated(name)) + _small(shortened(note, 48)) for name, note, _, _ in runs]
    factor, scale = (1, "") if runs[0][2].treated_risk is None else (100, f" ({POINTS})")
    title = wrapped(f"Effect on {isolated(outcome)}{scale}, with 95% interval", 70)
    figure = row_figure(labels, title, 40, **ZERO_LINE)
    ends = factor * np.array(
        [(effect.estimate, effect.low, effect.high) for _, _, effect, _ in runs]
    )
    figure.add_trace(intervals(ends, list(range(len(runs))), [run[3] for run in runs], ACCENT))
    return figure.update_yaxes(showgrid=False).update_layout(height=90 + 40 * len(runs))


def intervals(
    ends: np.ndarray, places: list[int], texts: list[str], colour: str, symbol: str = "circle"
) -> Trace:
    estimate, low, high = ends.T
    arms = {"array": (high - estimate).tolist(), "arrayminus": (estimate - low).tolist()}
    marker, bars = {"color": colour, "size": 10, "symbol": symbol}, {"color": colour, "width": 0}
    return dots(estimate.tolist(), places, marker, list(map(escape, texts)), error_x=arms | bars)


def _kept_and_balance(row: pd.Series, bounded: Sequence[str]) -> str:
    kept, units = int(row["units_kept"]), int(row["units"])
    lost = f"{kept:,} of {units:,} kept, " if kept < units else ""
    return f"{lost}worst SMD {escape(gap_text(row['worst_smd'], row.name in bounded))}"


def _small(text: str) -> str:
    return f'<br><span style="font-size:11px">{text}</span>'


def _forest(
    fit: Fit,
    table: pd.DataFrame,
    labels: list[str],
    highlighted: Any,
    absent: str,
    reasons: pd.Series,
    row_height: int,
) -> go.Figure:
    show = fit.amounts
    title = wrapped(f"Effect on {outcome_phrase(fit)}{effect_scale(fit)}, with 95% interval", 70)
    figure = row_figure(labels, title, row_height, **ZERO_LINE).update_yaxes(showgrid=False)
    rows = table.assign(place=range(len(table)), highlighted=list(highlighted))
    rows = rows.dropna(subset="estimate").astype(dict.fromkeys(("estimate", "low", "high"), float))
    for is_highlighted, part in rows.groupby("highlighted"):
        ends = part[["estimate", "low", "high"]].to_numpy()
        texts = [f"{show(estimate)} ({show.interval(low, high)})" for estimate, low, high in ends]
        style = (ACCENT, "square") if is_highlighted else (MUTED, "circle")
        trace = intervals(show.factor * ends, part["place"].tolist(), texts, *style)
        figure.add_trace(trace | {"customdata": part.index.tolist()})
    for place, (estimate, reason) in enumerate(zip(table["estimate"], reasons, strict=True)):
        if pd.isna(estimate) and pd.notna(reason):
            why = escape(finding_text(fit, reason)).replace(". ", ".<br>")
            note = {"text": f"<i>{absent}</i>", "font": {"color": MUTED}, "bgcolor": PAPER}
            figure.add_annotation(**_AT_THE_LEFT, **note, hovertext=why, y=place)
    return figure


def _mark(
    figure: go.Figure, fit: Fit, effect: float, name: str, colour: str, table: pd.DataFrame
) -> None:
    at, name = fit.amounts.factor * effect, escape(f"{name}: {fit.amounts(effect)}")
    trace = curve([at, at], [-1, len(table)], colour, 1.5, "dot", name=name)
    figure.add_trace(trace).update_layout(showlegend=True)
