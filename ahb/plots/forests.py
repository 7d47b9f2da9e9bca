"""Estimates with their intervals, one per row: by method, by subgroup and by rerun."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ahb.diagnostics.results import Comparison, Stability
from ahb.fit.fit import Fit
from ahb.plots.rows import row_figure, short
from ahb.plots.theme import ACCENT, FAINT, INK, MUTED, PAPER, WARNING, escape


def comparison_plot(
    fit: Fit,
    comparison: Comparison | pd.DataFrame,
    benchmark: float | None = None,
) -> go.Figure:
    """`benchmark` marks an experiment's answer. `customdata` is the method."""
    if isinstance(comparison, pd.DataFrame):
        table = comparison
    else:
        table = pd.DataFrame(comparison).set_index("method")
    labels = [
        escape(row["label"]) + ("" if pd.isna(row["estimate"]) else _small(_kept_and_balance(row)))
        for _, row in table.iterrows()
    ]
    figure = _forest(fit, table, labels, table.index == "ahb", "Skipped", table["skipped"], 42)
    if benchmark is not None:
        _mark(figure, benchmark, f"Experiment: {fit.amounts(benchmark)}", WARNING, table)
    return figure


def subgroup_plot(fit: Fit, subgroups: pd.DataFrame) -> go.Figure:
    """A subgroup with counts only keeps its row, and says so. `customdata` is its label."""
    labels = [short(label) + _small(f"{n:,} units") for label, n in subgroups["units"].items()]
    chosen = [True] * len(subgroups)
    figure = _forest(fit, subgroups, labels, chosen, "Counts only", subgroups["reason"], 42)
    _mark(
        figure, fit.effect.estimate, f"Overall: {fit.amounts(fit.effect.estimate)}", INK, subgroups
    )
    return figure.update_layout(yaxis_title=short(subgroups.index.name))


def stability_plot(fit: Fit, stability: Stability) -> go.Figure:
    table, show = pd.DataFrame(stability["runs"]), fit.amounts
    labels = [
        escape(f"Gamma {show(run['gamma'] or 0)}" if run["kind"] == "gamma" else run["label"])
        for run in stability["runs"]
    ]
    table = table.set_index("label")
    figure = _forest(fit, table, labels, table["kind"] == "reported", "", table["kind"], 30)
    _mark(figure, fit.effect.estimate, f"Reported: {show(fit.effect.estimate)}", ACCENT, table)
    return figure


def _kept_and_balance(row: pd.Series) -> str:
    kept, units = int(row["units_kept"]), int(row["units"])
    lost = f"{kept:,} of {units:,} kept, " if kept < units else ""
    return f"{lost}worst SMD {row['worst_smd']:.2f}"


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
    show, what = fit.amounts, "the risk of " * fit.outcome.binary + fit.outcome.label
    symbol = f" ({show.symbol})" if show.symbol else ""
    title = escape(f"Effect on {what}{symbol}, with 95% interval")
    zero = {"zeroline": True, "zerolinecolor": FAINT, "zerolinewidth": 2, "rangemode": "tozero"}
    figure = row_figure(labels, title, row_height, **zero).update_yaxes(showgrid=False)
    rows = table.assign(place=range(len(table)), highlighted=list(highlighted))
    rows = rows.dropna(subset="estimate").astype(dict.fromkeys(("estimate", "low", "high"), float))
    for is_highlighted, part in rows.groupby("highlighted"):
        colour = ACCENT if is_highlighted else MUTED
        figure.add_scatter(
            x=part["estimate"].tolist(),
            y=part["place"].tolist(),
            error_x={
                "array": (part["high"] - part["estimate"]).tolist(),
                "arrayminus": (part["estimate"] - part["low"]).tolist(),
                "color": colour,
                "width": 0,
            },
            mode="markers",
            marker={
                "color": colour,
                "size": 10,
                "symbol": "square" if is_highlighted else "circle",
            },
            showlegend=False,
            customdata=part.index.tolist(),
            hovertext=[
                escape(f"{show(row.estimate)} ({show.interval(row.low, row.high)})")
                for row in part.itertuples()
            ],
            hoverinfo="text",
        )
    for place, (estimate, reason) in enumerate(zip(table["estimate"], reasons, strict=True)):
        if pd.isna(estimate):
            figure.add_annotation(
                text=f"<i>{absent}</i>",
                hovertext=escape(reason).replace(". ", ".<br>"),
                font={"color": MUTED},
                bgcolor=PAPER,
                showarrow=False,
                xref="paper",
                x=0.01,
                xanchor="left",
                y=place,
            )
    return figure


def _mark(figure: go.Figure, value: float, name: str, colour: str, table: pd.DataFrame) -> None:
    figure.add_scatter(
        x=[value, value],
        y=[-1, len(table)],
        mode="lines",
        line={"color": colour, "width": 1.5, "dash": "dot"},
        name=escape(name),
        hoverinfo="skip",
    )
    figure.update_layout(showlegend=True)
