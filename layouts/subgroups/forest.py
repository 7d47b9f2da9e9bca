"""The last card of the Subgroups tab: the effect in each level or band of any column."""

from typing import Any

import pandas as pd
from dash import html

from ahb.diagnostics.outcome_values import is_weighted
from ahb.errors import InputError
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.fit.follow_up import empty_times
from ahb.plots.forests import subgroup_plot
from ahb.runs.run import Run
from ahb.wording.sentences import ratio_interval
from ahb.wording.text import column_label, finding_text, group_label
from layouts import remembered
from layouts.facts import flagged, line, number, table, words
from layouts.glossary import term
from layouts.parts import caption, card, drawn, lead, notes, notice, picker, waiting
from layouts.view import View

BANDS = ("2", "3", "4", "5", "6", "8", "10")


def forest_card(view: View, run: Run, fit: Fit) -> html.Section:
    roles = fit.study.roles
    apart = {*roles.covariates, roles.id_column, *empty_times(fit)}
    others = [name for name in map(str, fit.table.columns) if name not in apart]
    columns = {name: column_label(fit, name) for name in (*roles.covariates, *others)}
    pickers = [
        picker(view, "by", "Split by", roles.covariates[0], columns, 260),
        picker(view, "bands", "Bands", "4", BANDS, 64),
    ]
    size = "weight" if is_weighted(fit.outcome) else "size"
    return card(
        "Effect by subgroup",
        lead(
            f"The [{fit.settings.estimand}] within parts of {fit.population}. A category is split "
            f"by level, and a number or date into bands of about equal {size}. Choose a column "
            "that was fixed before treatment."
        ),
        waiting("subgroups-holder"),
        tools=pickers,
    )


def subgroups_view(fit: Fit, by: str, bands: int) -> list[Any]:
    try:
        groups = remembered.subgroups(fit, by, bands)
    except InputError as refusal:
        return [notice("error", finding_text(fit, str(refusal)))]
    counts_only = groups["estimate"].isna().all()
    common_reason, common_note = (_shared(fit, groups[part]) for part in ("reason", "note"))
    titles: list[Any] = [column_label(fit, by), "Units"]
    weighted = is_weighted(fit.outcome)
    titles += ["Share of the weight"] * weighted
    if not counts_only:
        titles += ["Effect", "95% interval"]
        titles += ["Risk if treated", "Risk if not", "Risk ratio"] * fit.outcome.binary
        titles += [term("effective sample size", "Effective size"), term("SMD", "Worst SMD")]
    rows = [
        _line(fit, group_label(fit, by, label), group, len(titles) - 2 - weighted)
        for label, group in groups.to_dict("index").items()
    ]
    remarks = notes(
        f"{group_label(fit, by, label)}: {finding_text(fit, text)}"
        for part, common in (("reason", common_reason), ("note", common_note))
        for label, text in groups[part].dropna().items()
        if not common
    )
    listing = table("subgroups", "Effect by subgroup", titles, rows)
    if counts_only:
        reason = common_reason or "Counts only: no subgroup allows an honest interval."
        return [notice("warning", reason), html.Div(listing, className="counts"), remarks]
    how = "Each subgroup is weighted afresh, so these need not average to the overall effect."
    if fit.has_matches and by in fit.study.names:
        mean = "weighted mean" if weighted else "mean"
        how = f"Each effect is the {mean} of its units' differences, with no further balancing."
    return [
        notice("info", common_note) if common_note else None,
        drawn("subgroup-plot", "The effect in each subgroup", subgroup_plot(fit, groups)),
        listing,
        remarks,
        caption(
            f"{how} The intervals do not allow for looking at many subgroups: among 20, expect "
            "one to stand out by chance."
        ),
    ]


def _shared(fit: Fit, texts: pd.Series) -> str | None:
    """The one text that every subgroup has, if there is one."""
    is_shared = texts.notna().all() and texts.nunique() == 1
    return finding_text(fit, texts.iloc[0]) if is_shared else None


def _line(fit: Fit, label: str, group: dict[Any, Any], numbers: int) -> html.Tr:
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
    return line(label, f"{group['units']:,}", *share, *(cells or absent))
