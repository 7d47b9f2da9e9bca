"""The report's Love plot and balance table, which show the same terms."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ahb.amounts import Amounts
from ahb.diagnostics.balance import balance, is_prognostic
from ahb.diagnostics.ranking import telling_terms
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.smd import Term
from ahb.plots.balance import love_plot
from ahb.report.disclosure import mean_is_safe
from ahb.report.pooling import pooled_terms
from ahb.wording.text import term_label

WITHHELD = "withheld"


class BalanceSection(NamedTuple):
    figure: go.Figure
    rows: list[dict[str, Any]]
    term_count: int


def balance_section(fit: Fit, fewest: int) -> BalanceSection:
    """The plot is pooled too, since a small level's exact SMD would give its counts away."""
    table = balance(fit, pooled_terms(fit, fewest))
    return BalanceSection(love_plot(table, fit=fit), _balance_rows(fit, table, fewest), len(table))


def _balance_rows(fit: Fit, table: pd.DataFrame, fewest: int) -> list[dict[str, Any]]:
    """The terms that the Love plot shows, in the user's order."""
    shown = telling_terms(table)
    arms = {"treated": fit.study.t, "control": ~fit.study.t}
    stages = {"before": fit.study.sample_weights, "after": fit.weights}
    withheld = {
        (_told_with(fit, term), stage, arm)
        for term in pooled_terms(fit, fewest)
        for stage, weights in stages.items()
        for arm, ours in arms.items()
        if not mean_is_safe(term.values[ours], weights[ours], fewest)
        or _counts_a_few_left_out(term, ours, weights, fewest)
    }
    rows = []
    for term in pooled_terms(fit, fewest):
        if term.name not in shown:
            continue
        line, cells = table.loc[term.name], []
        for stage in stages:
            for arm in arms:
                safe = (_told_with(fit, term), stage, arm) not in withheld
                mean = line[f"mean_{arm}_{stage}"]
                cells.append(_mean_text(fit, term, mean) if safe else WITHHELD)
            smd = line[f"smd_{stage}"]
            cells.append("none" if np.isnan(smd) else _signed(f"{round(smd, 2) + 0.0:.2f}"))
        over = abs(line["smd_after"]) > WORST_GOOD_SMD
        name = term_label(fit, term.name)
        rows.append({"name": name, "cells": cells, "over": over, "kind": term.kind})
    return rows


def _counts_a_few_left_out(term: Term, arm: np.ndarray, weights: np.ndarray, fewest: int) -> bool:
    """At equal weights a share is a count, and the count before less it is of those left out."""
    if term.kind not in ("level", "missing") or np.ptp(weights[arm & (weights > 0)]):
        return False
    counts = np.bincount(term.values[arm & (weights == 0)].astype(int))
    return bool(((counts > 0) & (counts < fewest)).any())


def _told_with(fit: Fit, term: Term) -> str:
    """A category's shares sum to 1, so the others would give a withheld one away."""
    if term.covariate is not None and fit.study.covariate(term.covariate).kind == "category":
        return term.covariate
    return term.name


def _mean_text(fit: Fit, term: Term, mean: float) -> str:
    if term.kind in ("level", "missing"):
        return f"{mean:.1%}"
    if term.kind == "date":
        return str(pd.Timestamp(int(mean), unit="us").date())
    if is_prognostic(term):
        return fit.outcome_amounts(mean)
    # To a hundredth of a standard deviation or so: enough to see any difference that matters.
    decimals = 2 - int(np.floor(np.log10(np.nanstd(term.values) * 3)))
    if decimals > 8 or abs(mean) >= 1e12:
        return _signed(f"{mean:.6g}")
    show = (term.covariate and fit.study.covariate(term.covariate).amounts) or Amounts(0)
    return replace(show, decimals=max(show.decimals, decimals))(mean)


def _signed(text: str) -> str:
    return text.replace("-", "−")
