"""Steps 6 and 7: the methods side by side, one in each row."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ahb.amounts import Amounts
from ahb.lessons.evidence import Evidence
from ahb.lessons.playground import Trial
from ahb.plots.lessons.canvas import TEXT_SIZE, Options, axis, canvas, note
from ahb.plots.theme import ACCENT, FAINT, INK, MUTED, WARNING, translucent
from ahb.plots.traces import curve

_OURS = ("ahb", "boxes")


def errors_plot(trial: Trial) -> go.Figure:
    methods, treated = trial.errors, len(trial.fit.units)
    labels = [
        _label(m.label, m.method == "ahb", m.kept or treated, treated)
        + ("" if m.kept else _small("cannot run on this sample"))
        for m in methods
    ]
    figure = canvas(yaxis=_rows(labels), margin={"l": 8, "r": 8, "t": 52, "b": 8})
    panels = (
        ("", "Error of the<br>average effect", [abs(m.average) for m in methods], (0, 0.47)),
        ("2", "RMSE of the<br>unit effects", [m.unit_rmse for m in methods], (0.53, 1)),
    )
    for number, title, errors, domain in panels:
        widest = 1.5 * max(np.nanmax(errors), 0.01)
        scale = axis(domain=domain, range=(0, widest), visible=False)
        above = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        figure.update_layout({f"xaxis{number}": scale})
        figure.add_annotation(note(f"<b>{title}</b>", domain[0], 1, align="left", **above))
        figure.add_bar(
            x=errors,
            y=list(range(len(methods))),
            text=["" if np.isnan(error) else f"{error:.2f}" for error in errors],
            textposition="outside",
            textfont={"size": TEXT_SIZE},
            constraintext="none",
            orientation="h",
            width=0.6,
            marker_color=[ACCENT if m.method in _OURS else FAINT for m in methods],
            xaxis=f"x{number}",
            hoverinfo="skip",
            showlegend=False,
        )
    return figure


def evidence_plot(
    evidence: Evidence, title: str, target: str, show: Amounts, also_fit: Evidence | None = None
) -> go.Figure:
    """Estimates with their intervals. `also_fit` keeps the axis still between two cases."""
    records = evidence.records
    both = (*records, *(also_fit.records if also_fit else ()))
    ends = [end for record in both for end in (record["low"], record["high"])]
    low, high = min(*ends, evidence.target), max(*ends, evidence.target)
    padding = (high - low) / 12
    labels = [
        _label(r["label"], r["method"] == "ahb", r["units_kept"], r["units"]) for r in records
    ]
    above = {"yref": "paper", "yanchor": "bottom"}
    figure = canvas(
        xaxis=axis(f"{title}, with 95% interval", range=(low - padding, high + padding)),
        yaxis=_rows(labels),
        annotations=[
            note(f"<b>{target}: {show(evidence.target)}</b>", evidence.target, 1, WARNING, **above)
        ],
    )
    if experiment := evidence.experiment:
        shade = {"fillcolor": translucent(WARNING, 0.1), "line": {"width": 0}, "layer": "below"}
        band = {"x0": experiment.low, "x1": experiment.high, "y0": 0, "y1": 1, "yref": "paper"}
        figure.add_shape(type="rect", **band, **shade)
    figure.add_trace(curve([evidence.target] * 2, [-1, len(records)], WARNING, 2, "dash"))
    for row, record in enumerate(records):
        colour, estimate = ACCENT if record["method"] == "ahb" else MUTED, record["estimate"]
        dot: Options = {"mode": "markers", "marker": {"size": 14, "color": colour}}
        figure.add_trace(curve([record["low"], record["high"]], [row] * 2, colour, 4))
        figure.add_trace(curve([estimate], [row], colour, meta=record["method"], **dot))
        figure.add_annotation(note(show(estimate), estimate, row, INK, yshift=19))
    return figure


def _rows(labels: list[str]) -> dict[str, Any]:
    ticks: Options = {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "ticklabelstandoff": 8,
    }
    font = {"size": TEXT_SIZE, "color": INK}
    return axis(range=(len(labels) - 0.5, -0.7), showgrid=False, tickfont=font, **ticks)


def _label(name: str, bold: bool, kept: int, units: int) -> str:
    lost = _small(f"keeps {kept:,} of {units:,}") if kept < units else ""
    return (f"<b>{name}</b>" if bold else name) + lost


def _small(text: str) -> str:
    return f'<br><span style="font-size:13px">{text}</span>'
