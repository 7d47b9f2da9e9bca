"""The effect along its modifiers, in segments, and under targeting.

They hold only groups' averages. What could be chance is grey, and says so.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.diagnostics.subgroups import subgroups
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    Better,
    HeterogeneityRecord,
    beats_random,
    clear_modifiers,
    segments_differ,
)
from ahb.plots.forests import ZERO_LINE, intervals
from ahb.plots.rows import row_figure
from ahb.plots.theme import (
    ACCENT,
    INK,
    MUTED,
    PAPER,
    escape,
    new_figure,
    shortened,
    translucent,
    wrapped,
)
from ahb.plots.traces import Trace, curve, dots
from ahb.tables.levels import is_no, is_yes
from ahb.wording.better import outcome_measure
from ahb.wording.segments import is_yes_or_no, segment_effect, segment_remark, segment_rule
from ahb.wording.sentences import effect_scale, outcome_phrase
from ahb.wording.text import abridged, column_label, finding_text, group_label, text_lines

MOST_MODIFIERS = 6
_WITHOUT_A_CLEAR_ONE = 2
_MOST_GROUPS = 6  # in a panel
_PANEL_HEIGHT, _PANEL_GAP = 160, 90  # pixels
_HALF_ROW = 52  # characters of ticks
_CHANCE = "could be chance"
_COUNTS_ONLY = {"showarrow": False, "font": {"color": MUTED, "size": 11}, "bgcolor": PAPER}


def plotted_modifiers(found: HeterogeneityRecord) -> list[str]:
    """The strongest clear ones, or else the few that came nearest."""
    chosen = clear_modifiers(found)[:MOST_MODIFIERS] or found["modifiers"][:_WITHOUT_A_CLEAR_ONE]
    return [each["covariate"] for each in chosen]


class _Panel(NamedTuple):
    title: str
    groups: pd.DataFrame
    labels: list[str]
    ticks: list[list[str]]  # the lines of each

    @property
    def is_wide(self) -> bool:
        longest = max(len(line) for tick in self.ticks for line in tick)
        return longest * len(self.ticks) > _HALF_ROW


def modifiers_plot(
    fit: Fit, found: HeterogeneityRecord, split: Callable[[Fit, str], pd.DataFrame] = subgroups
) -> go.Figure:
    """A panel for each, on one scale. `split` gives a covariate's groups, as `subgroups` does."""
    is_clear = bool(clear_modifiers(found))
    panels = [_panel(fit, e, split(fit, e), is_clear) for e in plotted_modifiers(found)]
    rows = _in_rows(panels)
    height = len(rows) * (_PANEL_HEIGHT + _PANEL_GAP) - _PANEL_GAP
    heading = wrapped(_effect_title(fit), 80)
    top, bottom = 82 + 17 * heading.count("<br>"), 76
    figure = new_figure(
        height=height + top + bottom,
        margin={"t": top, "b": bottom},
        title={"text": heading, "font": {"size": 13, "color": MUTED}, "x": 0, "xref": "paper"}
        | {"y": 1, "yanchor": "top", "pad": {"t": 16}},
        legend={"yref": "container", "y": 0, "yanchor": "bottom"},
    ).set_subplots(
        len(rows),
        2,
        specs=[[{}, {}] if len(row) == 2 else [{"colspan": 2}, None] for row in rows],
        shared_yaxes="all",
        horizontal_spacing=0.06,
        vertical_spacing=_PANEL_GAP / height if len(rows) > 1 else 0,
    )
    for down, row in enumerate(rows, 1):
        for across, panel in enumerate(row, 1):
            _draw(figure, fit, panel, ACCENT if is_clear else MUTED, {"row": down, "col": across})
    figure.update_traces(showlegend=True, selector=0)
    return figure.update_yaxes(**ZERO_LINE).update_xaxes(showgrid=False, fixedrange=True)


def _panel(fit: Fit, name: str, every: pd.DataFrame, is_clear: bool) -> _Panel:
    largest = np.argsort(-every["units"].to_numpy(), kind="stable")[:_MOST_GROUPS]
    groups = every.iloc[np.sort(largest)]
    labels = [group_label(fit, name, each) for each in groups.index]
    if is_yes_or_no(fit, name):
        labels = ["Yes" if is_yes(each) else "No" if is_no(each) else each for each in labels]
    if fit.study.covariate(name).kind == "category":
        width = 2 * _HALF_ROW // len(labels)
        ticks = [text_lines(abridged(each, 2 * width), width) for each in labels]
    else:
        ticks = [each.replace(", up", ",\nup").split("\n") for each in labels]
    asides = [f"{len(groups)} largest of {len(every)}"] * (len(every) > len(groups))
    asides += [_CHANCE] * (not is_clear)
    title = f"<b>{shortened(column_label(fit, name), 26 if asides else 40)}</b>"
    return _Panel(title + f" ({'; '.join(asides)})" * bool(asides), groups, labels, ticks)


def _in_rows(panels: list[_Panel]) -> list[list[_Panel]]:
    """In order, and two abreast where their ticks allow."""
    rows: list[list[_Panel]] = []
    for panel in panels:
        if rows and len(rows[-1]) == 1 and not (rows[-1][0].is_wide or panel.is_wide):
            rows[-1].append(panel)
        else:
            rows.append([panel])
    return rows


def _draw(figure: go.Figure, fit: Fit, panel: _Panel, colour: str, cell: Any) -> None:
    show, groups, edges = fit.amounts, panel.groups, [-0.5, len(panel.groups) - 0.5]
    figure.add_trace(_average(fit, edges, across=True) | {"showlegend": False}, **cell)
    ends = groups[["estimate", "low", "high"]].to_numpy(float)
    places = np.flatnonzero(~np.isnan(ends[:, 0]))
    texts = [
        wrapped(f"{panel.labels[k]}: {show(effect, True)} ({show.interval(low, high)})")
        for k, (effect, low, high) in zip(places, ends[places], strict=True)
    ]
    effect, low, high = show.factor * ends[places].T
    bars = {"array": (high - effect).tolist(), "arrayminus": (effect - low).tolist(), "width": 0}
    marker = {"color": colour, "size": 9}
    points = dots(places.tolist(), effect.tolist(), marker, texts, error_y=bars | {"color": colour})
    figure.add_trace(points, **cell)
    for k in np.flatnonzero(np.isnan(ends[:, 0])).tolist():
        why = wrapped(finding_text(fit, groups["reason"].iloc[k]))
        note = {"text": "<i>Counts<br>only</i>", "hovertext": why, **_COUNTS_ONLY}
        figure.add_annotation(x=k, y=0.5, yref="y domain", **note, **cell)
    ticks = ["<br>".join(map(escape, lines)) for lines in panel.ticks]
    figure.update_xaxes(
        tickvals=list(range(len(ticks))), ticktext=ticks, tickfont_size=11, range=edges, **cell
    )
    corner = {"x": 0, "xref": "x domain", "y": 1, "yref": "y domain", "yanchor": "bottom"}
    figure.add_annotation(text=panel.title, showarrow=False, xanchor="left", **corner, **cell)


def segments_plot(fit: Fit, found: HeterogeneityRecord, with_notes: bool = False) -> go.Figure:
    """Each one's held-out effect. A note can name a rare level, so a report leaves them out."""
    if not (segments := found["segments"]):
        raise InputError("There are no segments to plot: the study is too small to choose any.")
    is_clear, labels, texts = segments_differ(found), [], []
    for each in segments:
        labels.append(wrapped(abridged(segment_rule(fit, each["splits"]), 160), 36))
        note = segment_remark(fit, each, "note") if with_notes else None
        texts.append("{} ({})".format(*segment_effect(fit, each)) + f". {note}" * bool(note))
    lines = max(label.count("<br>") for label in labels)
    title = wrapped(_effect_title(fit), 56) + f"<br><i>The gaps {_CHANCE}</i>" * (not is_clear)
    figure = row_figure(labels, title, 34 + 14 * lines, **ZERO_LINE).update_yaxes(showgrid=False)
    numbers = [[each["held_out"][k] for k in ("estimate", "low", "high")] for each in segments]
    ends = fit.amounts.factor * np.array(numbers, float)
    places = np.flatnonzero(~np.isnan(ends[:, 0])).tolist()
    trace = intervals(ends[places], places, [], ACCENT if is_clear else MUTED)
    figure.add_trace(trace | {"hovertext": [wrapped(texts[k]) for k in places]})
    for place, each in enumerate(segments):
        if why := segment_remark(fit, each, "reason"):
            at = {"xref": "paper", "x": 0.01, "xanchor": "left", "y": place}
            figure.add_annotation(
                text="<i>Counts only</i>", hovertext=wrapped(why), **at, **_COUNTS_ONLY
            )
    figure.add_trace(_average(fit, [-1, len(segments)], across=False))
    return figure.update_layout(showlegend=True)


def targeting_plot(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> go.Figure:
    """Without `better`, the highest predicted effects come first, and nothing is called a gain."""
    if (curves := found["targeting"]) is None or not (points := curves[better or "higher"]):
        raise InputError("There is no targeting curve: the study is too small to grade a ranking.")
    show, is_clear = fit.amounts, beats_random(found)
    colour, shares = ACCENT if is_clear else MUTED, [100 * each["share"] for each in points]
    gain, low, high = ([show.factor * each[k] for each in points] for k in ("gain", "low", "high"))
    across = "Share treated, the most promising first"
    up = f"Gain for each one treated: a {better} {outcome_measure(fit)}"
    if better is None:
        across = "Share of the units, the highest predicted effects first"
        up = f"Effect on {outcome_phrase(fit, 'chance')}, less the average effect"
    figure = new_figure(
        height=380,
        xaxis={"title": across, "range": [0, 100], "ticksuffix": "%", "dtick": 10},
        yaxis={"title": wrapped(up + effect_scale(fit), 38)},
        legend={"traceorder": "reversed"},
    )
    band = {"fill": "toself", "fillcolor": translucent(colour, 0.16), "name": "95% band"}
    figure.add_trace(curve([0, 100], [0, 0], INK, 1.5, "dash", name="At random"))
    figure.add_trace(curve([*shares, *shares[::-1]], [*high, *low[::-1]], colour, 0, **band))
    texts = [
        escape(
            f"Top {e['share']:.0%}: {show(e['gain'], True)} ({show.interval(e['low'], e['high'])})"
        )
        for e in points
    ]
    name = "By predicted effect" + f" ({_CHANCE})" * (not is_clear)
    line = {"mode": "lines+markers", "line": {"color": colour, "width": 3}, "name": name}
    return figure.add_trace(dots(shares, gain, {"color": colour, "size": 6}, texts, **line))


def _effect_title(fit: Fit) -> str:
    return f"Effect on {outcome_phrase(fit, 'chance')}{effect_scale(fit)}, with 95% interval"


def _average(fit: Fit, span: list[Any], across: bool) -> Trace:
    at = [fit.amounts.factor * fit.effect.estimate] * 2
    name = escape(f"Overall: {fit.amounts(fit.effect.estimate)}")
    x, y = (span, at) if across else (at, span)
    return curve(x, y, INK, 1.5, "dot", name=name)
