"""The forest plot of the chosen columns, with its table and tests."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from dash import html

from ahb.diagnostics.forest import MOST_COLUMNS, forest, forest_column
from ahb.diagnostics.outcome_values import is_weighted
from ahb.diagnostics.results import ForestColumn
from ahb.diagnostics.subgroups import NOT_A_COVARIATE
from ahb.errors import InputError
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import HeterogeneityRecord
from ahb.plots.forests import forest_plot
from ahb.wording.forest import chance_text, difference_test_text, matching_text, subgroup_label
from ahb.wording.sentences import ratio_interval
from ahb.wording.text import column_label, finding_text
from layouts.facts import flagged, line, number, table, words
from layouts.glossary import term
from layouts.parts import caption, drawn, folded, notes, notice

_MOST_REMARKS_UNFOLDED = 4


def read_columns(fit: Fit, asked: Mapping[str, str]) -> tuple[list[ForestColumn], list[Any]]:
    """`asked` has what was typed for each column. A slip in one becomes a notice."""
    chosen, notices = [], []
    for name, split in list(asked.items())[:MOST_COLUMNS]:
        try:
            chosen.append(forest_column(fit, name, split))
        except InputError as refusal:
            notices.append(notice("error", finding_text(fit, str(refusal))))
    return chosen, notices


def forest_view(
    fit: Fit, asked: Mapping[str, str], found: HeterogeneityRecord | None = None
) -> list[Any]:
    chosen, notices = read_columns(fit, asked)
    if not chosen:
        return notices or [caption("Choose one or more columns to split by.")]
    groups = forest(fit, chosen)
    columns = {str(name): own for name, own in groups.groupby("column", sort=False)}
    estimated = [name for name, own in columns.items() if own["estimate"].notna().any()]
    remarks: list[str] = []
    for name, own in columns.items():
        if name not in estimated and own["reason"].nunique() == 1:
            notices.append(notice("warning", _about(fit, name, own["reason"].iloc[0])))
        else:
            remarks += _remarks(fit, name, own)
    listing = _table(fit, columns, bool(estimated))
    listed: Any = notes(remarks)
    if len(remarks) > _MOST_REMARKS_UNFOLDED:
        listed = folded(f"{len(remarks)} notes on these groups", listed)
    if not estimated:
        return [*notices, html.Div(listing, className="counts"), listed]
    return [
        *notices,
        drawn("subgroup-plot", "The effect in each subgroup", forest_plot(fit, groups)),
        caption(chance_text(len(chosen), found), id="forest-chance"),
        listing,
        caption(matching_text(fit, estimated)),
        listed,
    ]


def _about(fit: Fit, name: str, text: str) -> str:
    """A reason that does not name its column gets the name."""
    named = text if text.startswith(f'"{name}"') else f'"{name}". {text}'
    return finding_text(fit, named)


def _remarks(fit: Fit, name: str, groups: pd.DataFrame) -> Iterator[str]:
    for group in groups.to_dict("records"):
        subject = f"{column_label(fit, name)}, {subgroup_label(fit, name, group['group'])}"
        for text in filter(pd.notna, (group["reason"], group["note"])):
            if own := text.replace(NOT_A_COVARIATE, "").strip():  # the caption says that once
                yield f"{subject}: {finding_text(fit, own)}"


def _table(fit: Fit, columns: dict[str, pd.DataFrame], has_effects: bool) -> html.Div:
    counts: list[Any] = ["Subgroup", "Units", *["Share of the weight"] * is_weighted(fit.outcome)]
    numbers: list[Any] = ["Effect", "95% interval"]
    numbers += ["Risk if treated", "Risk if not", "Risk ratio"] * fit.outcome.binary
    numbers += [term("effective sample size", "Effective size"), term("SMD", "Worst SMD")]
    numbers *= has_effects
    rows = []
    for name, groups in columns.items():
        test = html.Span(difference_test_text(groups), className="forest-test")
        heading: list[Any] = [html.Strong(column_label(fit, name)), *[" ", test] * has_effects]
        across = html.Th(heading, colSpan=len(counts + numbers))
        rows.append(html.Tr(across, className="forest-heading"))
        rows += [_line(fit, name, group, len(numbers)) for group in groups.to_dict("records")]
    return table("subgroups", "Effect by subgroup", counts + numbers, rows)


def _line(fit: Fit, name: str, group: dict[Any, Any], numbers: int) -> html.Tr:
    show, cells = fit.amounts, []
    if pd.notna(group["estimate"]):
        cells = [show(group["estimate"], signed=True), show.interval(group["low"], group["high"])]
        if fit.outcome.binary:
            cells += [fit.outcome_amounts(group[risk]) for risk in ("treated_risk", "control_risk")]
            ends = ratio_interval(group["ratio_low"], group["ratio_high"])
            cells.append(f"{number(group['risk_ratio'])} ({ends})")
        worst = group["worst_smd"]
        cells += [f"{group['effective_size']:,.0f}", flagged(number(worst), worst > WORST_GOOD_SMD)]
    absent = [words("Counts only", numbers)] if numbers else []
    share = [f"{group['share']:.1%}"] * is_weighted(fit.outcome)
    label, units = subgroup_label(fit, name, group["group"]), f"{group['units']:,}"
    return line(label, units, *share, *(cells or absent), className="forest-group")
