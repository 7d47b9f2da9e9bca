"""The Love plot, one term's distributions, and every number behind them."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.diagnostics.verdict import LARGEST_VARIANCE_RATIO
from ahb.fit.cautions import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.plots.balance import distribution_plot, love_plot
from layouts.diagnostics import remembered
from layouts.diagnostics.pieces import (
    caption,
    drawn,
    flagged,
    lead,
    line,
    number,
    picker,
    table,
    waiting,
)
from layouts.glossary import term
from layouts.parts import aria, card, column, folded, grid
from layouts.view import View, control_id

_STATISTICS = {"smd": "SMD", "variance_ratio": "Variance ratio", "ks": "KS"}
_STAGES = {"before": "Unmatched", "boxes": "In boxes", "after": "Balanced"}
_HOW_TO_READ = {
    "smd": "Closer to 0 is better.",
    "variance_ratio": "Closer to 1 is better. Terms with two values have no variance ratio.",
    "ks": "Closer to 0 is better. KS sees any difference in shape, not only in the mean.",
}
_MOST_GRID_ROWS = 12


def balance_card(view: View, fit: Fit) -> Any:
    terms = _worst_first(fit)
    switch = dmc.SegmentedControl(
        id=control_id("statistic"),
        value=view.track("statistic", "smd", list(_STATISTICS)),
        data=[{"value": name, "label": label} for name, label in _STATISTICS.items()],
        size="xs",
        **aria(label="Balance statistic"),
    )
    love = [html.Div([html.H3("Love plot"), switch], className="spread"), waiting("love-holder")]
    chooser = picker(view, "term", "Covariate", terms[0], terms)
    detail = [
        html.Div([html.H3("Distributions"), chooser], className="spread"),
        waiting("term-holder"),
    ]
    return card(
        "Balance",
        lead(
            "Are the matched arms alike? Each ",
            term("covariate"),
            " and the ",
            term("prognostic score"),
            " is compared unmatched, in ",
            term("box", "boxes"),
            ", and after the last step, which balances means on purpose. "
            if fit.settings.adjust
            else ". This run has no further balancing step. ",
            "An ",
            term("SMD"),
            f" under {WORST_GOOD_SMD} is the usual aim.",
        ),
        html.Div(
            [html.Div(love, className="stack"), html.Div(detail, className="stack")],
            className="halves",
        ),
        folded(f"All {len(terms):,} terms as a table", _balance_grid(fit, terms)),
        id="balance-card",
    )


def love_view(fit: Fit, statistic: str) -> list[Any]:
    figure = love_plot(remembered.balance(fit), statistic)
    return [
        drawn("love", "Love plot. The table below holds the same numbers.", figure),
        caption(
            f"Worst first. {_HOW_TO_READ[statistic]} Click a point for its distributions. "
            "Terms in italics are the models' predictions."
        ),
    ]


def term_view(fit: Fit, name: str) -> list[Any]:
    figure, numbers = distribution_plot(fit, name), remembered.balance(fit).loc[name]
    rows = []
    for stage, label in _stages(fit).items():
        smd, ratio, ks = (numbers[f"{statistic}_{stage}"] for statistic in _STATISTICS)
        uneven = ratio > LARGEST_VARIANCE_RATIO or ratio < 1 / LARGEST_VARIANCE_RATIO
        rows.append(
            line(
                label,
                flagged(number(smd, ".3f"), abs(smd) > WORST_GOOD_SMD),
                flagged(number(ratio), uneven),
                number(ks, ".3f"),
            )
        )
    return [
        drawn("distribution", f"Distributions of {name} by arm", figure),
        table("term-balance", f"Balance of {name}", [name, *_STATISTICS.values()], rows),
    ]


def _stages(fit: Fit) -> dict[str, str]:
    return {s: label for s, label in _STAGES.items() if s != "after" or fit.settings.adjust}


def _worst_first(fit: Fit) -> list[str]:
    gaps = remembered.balance(fit)["smd_after"].abs()
    return gaps.sort_values(ascending=False, kind="stable").index.tolist()


def _balance_grid(fit: Fit, terms: list[str]) -> Any:
    stages = _stages(fit)
    groups = [
        {
            "headerName": title,
            "children": [
                column(f"{statistic}_{stage}", label, True, sortable=False)
                for stage, label in stages.items()
            ],
        }
        for statistic, title in _STATISTICS.items()
    ]
    fields = [f"{statistic}_{stage}" for statistic in _STATISTICS for stage in stages]
    rows = [
        {"term": name} | {field: number(value, ".3f") for field, value in numbers.items()}
        for name, numbers in remembered.balance(fit).loc[terms, fields].to_dict("index").items()
    ]
    first = column("term", "Term", sortable=False, pinned="left", width=200, tooltipField="term")
    return grid("balance-table", [first, *groups], 92 + 32 * min(len(rows), _MOST_GRID_ROWS), rows)
