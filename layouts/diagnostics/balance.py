"""The Love plot, one term's distributions, and every number behind them."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

from ahb.diagnostics.balance import STAGE_LABELS, stage_weights
from ahb.diagnostics.outcome_values import is_weighted
from ahb.diagnostics.ranking import USUAL_TERMS, telling_terms
from ahb.diagnostics.verdict import LARGEST_VARIANCE_RATIO
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.plots.balance import distribution_plot, love_plot
from ahb.wording.text import term_label
from layouts import remembered
from layouts.facts import flagged, line, number, table
from layouts.parts import aria, caption, card, div, drawn, holder, lead, picker, waiting
from layouts.view import View, control_id

_STATISTICS = {"smd": "SMD", "variance_ratio": "Variance ratio", "ks": "KS"}
_EXTENTS = {"telling": "Main terms", "all": "Every term"}
_ORDER = "Terms still out of balance come first, then those that differed most."
_HOW_TO_READ = {
    "smd": f"{_ORDER} Closer to 0 is better.",
    "variance_ratio": f"{_ORDER} Closer to 1 is better. Terms with two values have no ratio.",
    "ks": "Worst first. Closer to 0 is better. KS sees differences in shape, not only in the mean.",
}
_MOST_TABLE_ROWS = 100


def balance_card(view: View, fit: Fit) -> Any:
    balance = remembered.balance(fit)
    terms = telling_terms(balance, most=len(balance))
    statistic = view.track("statistic", "smd", list(_STATISTICS))
    extent = view.track("terms", "telling", list(_EXTENTS))
    switch = segments(control_id("statistic"), "Balance statistic", _STATISTICS, statistic)
    more = segments(control_id("terms"), "Terms in the Love plot", _EXTENTS, extent)
    has_room = len(balance) <= USUAL_TERMS
    love = [
        div("spread", html.H3("Love plot"), html.Div(more, hidden=has_room), switch),
        holder("love-holder", love_view(fit, statistic, extent)),
    ]
    worst_covariate = min(terms, key=lambda name: balance["kind"][name] == "score")
    labels = {name: term_label(fit, name) for name in terms}
    chooser = picker(view, "term", "Covariate", worst_covariate, labels, 260)
    detail = [
        div("spread", html.H3("Distributions"), chooser),
        holder("term-holder", term_view(fit, chooser.value)),
    ]
    last = ". This run has no further balancing step"
    if fit.settings.adjust:
        last = ", against the closest [match|matches]" * fit.has_matches
        last += ", and after the last step, which balances means on purpose"
    return card(
        "Balance",
        lead(
            "Are the matched arms alike? Each [covariate] and the [prognostic score] is compared "
            f"unmatched, in [box|boxes]{last}. An [SMD] under {WORST_GOOD_SMD} is the usual aim."
            + " Every stage follows the sampling weights, also the unmatched one."
            * is_weighted(fit.outcome)
        ),
        div("halves", html.Div(love, className="stack"), html.Div(detail, className="stack")),
        html.Details(
            [html.Summary("Balance as a table", id="balance-fold"), waiting("balance-holder")],
            className="fold",
        ),
        id="balance-card",
    )


def segments(name: Any, label: str, choices: dict[str, str], chosen: str) -> Any:
    return dmc.SegmentedControl(
        id=name,
        value=chosen,
        data=[{"value": value, "label": text} for value, text in choices.items()],
        size="xs",
        color="accent",
        **aria(label=label),
    )


def love_view(fit: Fit, statistic: str, extent: str) -> list[Any]:
    balance = remembered.balance(fit)
    figure = love_plot(balance, statistic, len(balance) if extent == "all" else None, fit)
    return [
        drawn("love", "Love plot. The table below holds the same numbers.", figure),
        caption(
            f"{_HOW_TO_READ[statistic]} Click a point for its distributions. "
            "Terms in italics are the models' predictions. The propensity is only a means to "
            "balance, so the verdict does not judge it."
        ),
    ]


def term_view(fit: Fit, name: str) -> list[Any]:
    figure, numbers = distribution_plot(fit, name), remembered.balance(fit).loc[name]
    rows = [
        line(label, *(_cell(numbers, statistic, stage) for statistic in _STATISTICS))
        for stage, label in _stages(fit).items()
    ]
    title = term_label(fit, name)
    return [
        drawn("distribution", f"Distributions of {title} by arm", figure),
        table("term-balance", f"Balance of {title}", [title, *_STATISTICS.values()], rows),
    ]


def balance_table(fit: Fit) -> list[Any]:
    stages, balance = _stages(fit), remembered.balance(fit)
    kept = balance[balance.index.isin(telling_terms(balance, most=_MOST_TABLE_ROWS))]
    pairs = [(statistic, stage) for statistic in _STATISTICS for stage in stages]
    titles = [[html.Small(_STATISTICS[name]), html.Br(), stages[stage]] for name, stage in pairs]
    rows = [
        line(term_label(fit, str(name)), *(_cell(numbers, *pair) for pair in pairs))
        for name, numbers in kept.sort_values(
            "smd_after", key=lambda smd: -smd.abs(), kind="stable"
        ).iterrows()
    ]
    rest = (
        f"Of {len(balance):,} terms, these {len(rows)} differed most before or after matching. "
        "Choose any other under Distributions."
    )
    return [
        table("balance-table", "Balance of every term", ["Term", *titles], rows),
        caption(rest) if len(rows) < len(balance) else None,
    ]


def _cell(numbers: pd.Series, statistic: str, stage: str) -> Any:
    value = numbers[f"{statistic}_{stage}"]
    if statistic == "variance_ratio":
        uneven = value > LARGEST_VARIANCE_RATIO or value < 1 / LARGEST_VARIANCE_RATIO
        return flagged(number(value), uneven)
    return flagged(number(value, ".3f"), statistic == "smd" and abs(value) > WORST_GOOD_SMD)


def _stages(fit: Fit) -> dict[str, str]:
    return {s: STAGE_LABELS[s] for s in stage_weights(fit) if s != "after" or fit.settings.adjust}
