"""The Love plot, and one term's distributions before and after matching."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.diagnostics.balance import STAGE_LABELS, fit_terms, is_prognostic
from ahb.diagnostics.ranking import MOST_TERMS, USUAL_TERMS, telling_terms
from ahb.diagnostics.verdict import LARGEST_VARIANCE_RATIO
from ahb.edges import distinct_texts
from ahb.errors import require_name
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.smd import Term
from ahb.plots import theme
from ahb.plots.rows import row_figure, short
from ahb.plots.theme import ARM_COLOURS, escape, new_figure, translucent, wrapped
from ahb.plots.traces import Trace, curve, dots
from ahb.tables.profile import bin_edges
from ahb.wording.text import abridged, arm_label, column_label, isolated, term_label

STATISTIC_TITLES = {
    "smd": "Absolute standardised mean difference",
    "variance_ratio": "Variance ratio, treated over control",
    "ks": "Largest gap between the distributions (KS)",
}
_LIMITS = {
    "smd": [WORST_GOOD_SMD],
    "variance_ratio": [1 / LARGEST_VARIANCE_RATIO, LARGEST_VARIANCE_RATIO],
    "ks": [],
}
_MARKERS: dict[str, Trace] = {
    "before": {"symbol": "x-thin", "line": {"color": theme.MUTED, "width": 1.5}},
    "boxes": {"symbol": "square-open", "color": theme.WARNING, "line": {"width": 1.5}},
    "matches": {"symbol": "diamond-open", "color": theme.INK, "line": {"width": 1.5}},
    "after": {"symbol": "circle", "color": theme.ACCENT},
}
_LEAST_ROW_HEIGHT, _TICK_HEIGHT, _TERMS_A_PAGE = 16, 30, 60
_MOST_DISCRETE_VALUES = 20
_BINS = 24
_LONGEST_KEY = 30
_PANEL_TITLE_WIDTH = 36


def love_plot(
    balance: pd.DataFrame, statistic: str = "smd", most: int | None = None, fit: Fit | None = None
) -> go.Figure:
    """The terms that were, or are, most out of balance, in the labels of `fit`.

    `most` is how many, and may be all. `customdata` is the term's name.
    """
    require_name(statistic, STATISTIC_TITLES, "statistic")
    return _love_plot(balance, telling_terms(balance, statistic, most), statistic, fit)


def love_plot_pages(balance: pd.DataFrame, fit: Fit) -> list[go.Figure]:
    """Every term's SMD, in figures that share their scale and each fit a sheet of paper."""
    terms = telling_terms(balance, most=len(balance))
    widest = np.nanmax(balance.filter(regex="^smd_").abs().to_numpy(), initial=WORST_GOOD_SMD)
    pages = np.array_split(np.array(terms, object), -(-len(terms) // _TERMS_A_PAGE))
    figures = (_love_plot(balance, page.tolist(), "smd", fit) for page in pages)
    return [figure.update_xaxes(range=[0, 1.05 * widest]) for figure in figures]


def _love_plot(
    balance: pd.DataFrame, terms: list[str], statistic: str, fit: Fit | None
) -> go.Figure:
    is_ratio = statistic == "variance_ratio"
    stages = [stage for stage in STAGE_LABELS if f"smd_{stage}" in balance]
    values = balance[[f"{statistic}_{stage}" for stage in stages]].dropna(how="all")
    shown = balance.loc[terms, values.columns]
    title = STATISTIC_TITLES[statistic]
    if len(shown) < len(values):
        title += f" ({len(shown)} of {len(values):,} terms)"
    names = {term: term_label(fit, term) for term in shown.index}
    labels = [
        f"<i>{short(name)}</i>" if balance.loc[term, "kind"] == "score" else short(name)
        for term, name in names.items()
    ]
    axis: dict = _ratio_axis(shown.to_numpy()) if is_ratio else {"rangemode": "tozero"}
    row_height = int(np.clip(28 * USUAL_TERMS // max(len(shown), 1), _LEAST_ROW_HEIGHT, 28))
    figure, places = row_figure(labels, title, row_height, **axis), list(range(len(shown)))
    adjusted = "matches" in stages or not balance["smd_after"].equals(balance["smd_boxes"])
    for stage in stages if adjusted else stages[:-1]:
        name, marker = STAGE_LABELS[stage], _MARKERS[stage]
        column = shown[f"{statistic}_{stage}"]
        texts = [
            f"{wrapped(names[term])}<br>{name}: {round(v, 3):zg}" for term, v in column.items()
        ]
        trace = dots(column.abs().tolist(), places, marker | {"size": 9}, texts, name=name)
        figure.add_trace(trace | {"cliponaxis": False, "customdata": shown.index.tolist()})
    name = f"Usual limit ({' to '.join(f'{v:g}' for v in _LIMITS[statistic])})"
    for place, limit in enumerate(_LIMITS[statistic]):
        trace = curve([limit, limit], [-1, len(shown)], theme.MUTED, 1, "dot", name=name)
        figure.add_trace(trace | {"showlegend": not place})
    if len(shown) > MOST_TERMS:
        _repeat_axis_on_top(figure)
    if shown.empty:
        text = "No term has more than two values, so none has a variance ratio."
        figure.add_annotation(text=text, showarrow=False, xref="paper", yref="paper", x=0.5, y=0.5)
    return figure


def _repeat_axis_on_top(figure: go.Figure) -> None:
    """In a figure taller than the screen, the worst terms are far from the axis at the foot."""
    ticks = figure.layout.xaxis.to_plotly_json() | {"title": None, "showgrid": False}
    above = 1 + _TICK_HEIGHT / figure.layout.height
    top = ticks | {"overlaying": "x", "matches": "x", "side": "top"}
    figure.update_layout(xaxis2=top, legend_y=above)
    figure.add_scatter(x=[], y=[], xaxis="x2", showlegend=False)  # an unused axis is not drawn


def _ratio_axis(ratios: np.ndarray) -> dict:
    """A log axis that holds both limits, with every tick written out."""
    ratios = ratios[ratios > 0]
    ends = np.log10([ratios.min(initial=0.5) / 1.2, ratios.max(initial=2) * 1.2])
    steps = (1, 2, 5) if np.ptp(ends) < 3.5 else (1,)
    ticks = [step * 10.0**power for power in range(-12, 13) for step in steps]
    texts = [f"{tick:g}" for tick in ticks]
    return {"type": "log", "range": ends.tolist(), "tickvals": ticks, "ticktext": texts}


def distribution_plot(fit: Fit, term: str) -> go.Figure:
    """Both arms, unmatched and matched. `term` is a covariate or a line of the balance table."""
    found = _find(fit, str(term))
    values, title = found.values, term_label(fit, found.name)
    covariate = fit.study.covariate(found.covariate) if found.covariate else None
    if covariate and covariate.kind == "category":
        values = fit.study.values(covariate.name)
        labels = [short(isolated(level)) for level in covariate.levels]
        labels += ["(missing)"] * bool(np.isnan(values).any())
        codes = np.nan_to_num(values, nan=len(labels) - 1).astype(int)
        return _bars(fit, codes, labels, column_label(fit, covariate.name))
    if covariate and found.kind == "missing":
        title = column_label(fit, covariate.name)
        return _bars(fit, values.astype(int), ["Observed", "Missing"], title)
    if is_prognostic(found) and (show := fit.outcome_amounts).symbol:
        values, title = show.factor * values, f"{title} ({show.symbol})"
    observed = values[~np.isnan(values)]
    distinct, amounts = np.unique(observed), covariate.amounts if covariate else None
    title += " (observed values)" * (len(observed) < len(values))
    if found.kind != "date" and len(distinct) <= _MOST_DISCRETE_VALUES:
        codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values))
        labels = list(map(amounts, distinct)) if amounts else []
        is_clear = len(set(labels)) == len(distinct)
        return _bars(fit, codes, labels if is_clear else distinct_texts(distinct), title)
    figure = histograms(fit, values, bin_edges(distinct, _BINS), title, found.kind == "date")
    return figure.update_xaxes(separatethousands=amounts is None or amounts.grouped)


def histograms(
    fit: Fit, values: np.ndarray, edges: np.ndarray, title: str, is_date: bool = False
) -> go.Figure:
    """Each arm's shares per bin, as steps, in a panel before and a panel after matching."""
    codes = np.clip(np.searchsorted(edges, values, "right") - 1, 0, len(edges) - 2)
    x = pd.to_datetime(edges.astype(np.int64), unit="us") if is_date else edges
    figure = before_and_after(title)
    for shares, arm, panel in _shares(fit, np.where(np.isnan(values), -1, codes), len(edges) - 1):
        figure.add_trace(arm_steps(fit, x, shares, arm, panel, **_hover(fit, arm)))
    return figure


def arm_steps(
    fit: Fit, edges: Any, heights: np.ndarray, arm: bool, panel: str, **options: Any
) -> Trace:
    """An arm's histogram, in panel "" or "2" of `before_and_after`."""
    colour, y = ARM_COLOURS[arm], np.concatenate([[0], heights.repeat(2), [0]])
    fill: Trace = {"fill": "tozeroy", "fillcolor": translucent(colour, 0.18)}
    return curve(edges.repeat(2), y, colour, 1.5, **fill, **_in_panel(fit, arm, panel), **options)


def _find(fit: Fit, name: str) -> Term:
    """By its own name, or else by its covariate's."""
    found = [term for term in fit_terms(fit) if name in (term.name, term.covariate)]
    if not found:
        require_name(name, [term.name for term in fit_terms(fit)], "covariate or score")
    return min(found, key=lambda term: term.name != name)


def _bars(fit: Fit, codes: np.ndarray, labels: list[str], title: str) -> go.Figure:
    figure, places = before_and_after(title), list(range(len(labels)))
    for shares, arm, panel in _shares(fit, codes, len(labels)):
        style = _in_panel(fit, arm, panel) | _hover(fit, arm)
        figure.add_bar(x=places, y=shares, marker_color=ARM_COLOURS[arm], **style)
    return figure.update_xaxes(tickvals=places, ticktext=labels, showgrid=False)


def _shares(fit: Fit, codes: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, bool, str]]:
    """The share of each code, for each arm and panel. -1 is left out."""
    for panel, weights in (("", fit.study.sample_weights), ("2", fit.weights)):
        for arm in (False, True):
            rows = (fit.study.t == arm) & (codes >= 0)
            totals = np.bincount(codes[rows], weights[rows], count)
            yield totals / (totals.sum() or 1), arm, panel


def _in_panel(fit: Fit, arm: bool, panel: str) -> Trace:
    legend = {"name": arm_key(fit, arm), "legendgroup": str(arm), "showlegend": not panel}
    return {"xaxis": f"x{panel}", "yaxis": f"y{panel}", **legend}


def arm_key(fit: Fit, arm: bool) -> str:
    """An arm's name in a legend, where both must fit on one line."""
    return escape(abridged(arm_label(fit, arm), _LONGEST_KEY))


def _hover(fit: Fit, arm: bool) -> Trace:
    return {"hovertemplate": f"{wrapped(arm_label(fit, arm))}: %{{y:.1%}}<extra></extra>"}


def before_and_after(title: str, **x: Any) -> go.Figure:
    """Two empty panels of shares, side by side."""
    across = {"title": {"text": wrapped(title, _PANEL_TITLE_WIDTH)}, **x}
    figure = new_figure(
        height=360,
        margin={"t": 64},
        legend={"y": 1.09},
        xaxis={"domain": [0, 0.48], **across},
        xaxis2={"domain": [0.52, 1], "matches": "x", "anchor": "y2", **across},
        yaxis={"title": {"text": "Share of the arm"}, "tickformat": ".0%", "rangemode": "tozero"},
        yaxis2={"matches": "y", "anchor": "x2", "showticklabels": False, "rangemode": "tozero"},
    )
    for middle, text in ((0.24, "Before matching"), (0.76, "After matching")):
        place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        figure.add_annotation(text=f"<b>{text}</b>", x=middle, y=1, showarrow=False, **place)
    return figure
