"""The sections that every report has. None of them describes a single person."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ahb.baselines.experiment import experimental_effect
from ahb.diagnostics.balance import balance, fit_terms
from ahb.diagnostics.overlap import overlap
from ahb.diagnostics.results import MethodResult, SkippedMethod
from ahb.diagnostics.sensitivity import sensitivity
from ahb.diagnostics.verdict import verdict
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.matching.smd import Term
from ahb.plots.balance import love_plot
from ahb.plots.forests import comparison_plot, stability_plot
from ahb.plots.sensitivity import sensitivity_plot
from ahb.report.disclosure import FEWEST_PEOPLE, mean_is_safe, rerun_notes, without_names
from ahb.report.histograms import effects_histogram, overlap_histogram
from ahb.report.methods import CITATION, methods_paragraph
from ahb.report.summary import headline
from ahb.storage.annotations import Annotations
from ahb.wording.sentences import method_cells

MOST_TERMS = 25
WITHHELD = "withheld"


def aggregates(fit: Fit, annotations: Annotations) -> dict[str, Any]:
    experiment = experimental_effect(fit)
    fit = without_names(fit)
    placebos = annotations.placebos
    stability = annotations.stability
    comparison = annotations.comparison
    terms, hidden = balance(fit), sensitivity(fit)
    figures = {
        "effects": effects_histogram(fit),
        "balance": love_plot(terms, most=MOST_TERMS),
        "overlap": overlap_histogram(fit),
        "sensitivity": sensitivity_plot(hidden),
        "comparison": comparison_plot(fit, comparison, experiment) if comparison else None,
        "stability": stability_plot(fit, stability) if stability else None,
    }
    return {
        **headline(fit),
        **({} if _outcome_means_are_safe(fit) else {"account": None}),
        "roles": fit.study.roles,
        "verdict": verdict(fit, placebo=placebos, sensitivity=hidden, stability=stability),
        "flow": fit.flow,
        "balance": _balance_rows(fit, terms),
        "term_count": len(terms),
        "smd_limit": WORST_GOOD_SMD,
        "arms": overlap(fit)[["rows", "used", "ess_after", "outside"]].to_dict("index"),
        "sensitivity": hidden,
        "placebos": placebos,
        "stability": stability and {"text": stability["text"], "notes": rerun_notes(stability)},
        "comparison": [_method_row(fit, method) for method in comparison or ()],
        "methods": methods_paragraph(fit),
        "citation": CITATION,
        "provenance": fit.provenance,
        "fewest": FEWEST_PEOPLE,
        "withheld": WITHHELD,
        "figures": {name: json.loads(each.to_json()) for name, each in figures.items() if each},
    }


def _outcome_means_are_safe(fit: Fit) -> bool:
    y, t = fit.outcome.values, fit.study.t
    return all(mean_is_safe(y[arm], fit.weights[arm]) for arm in (t, ~t))


def _balance_rows(fit: Fit, table: pd.DataFrame) -> list[dict[str, Any]]:
    """The terms that the Love plot shows, in the user's order."""
    worst = table["smd_after"].abs().sort_values(ascending=False, kind="stable").index[:MOST_TERMS]
    arms = {"treated": fit.study.t, "control": ~fit.study.t}
    stages = {"before": np.ones(len(fit.study)), "after": fit.weights}
    withheld = {
        (_told_with(fit, term), stage, arm)
        for term in fit_terms(fit)
        for stage, weights in stages.items()
        for arm, ours in arms.items()
        if not mean_is_safe(term.values[ours], weights[ours])
    }
    rows = []
    for term in fit_terms(fit):
        if term.name not in worst:
            continue
        line, cells = table.loc[term.name], []
        for stage in stages:
            for arm in arms:
                safe = (_told_with(fit, term), stage, arm) not in withheld
                cells.append(_mean_text(term, line[f"mean_{arm}_{stage}"]) if safe else WITHHELD)
            smd = line[f"smd_{stage}"]
            cells.append("none" if np.isnan(smd) else _signed(f"{round(smd, 2) + 0.0:.2f}"))
        over = abs(line["smd_after"]) > WORST_GOOD_SMD
        rows.append({"name": term.name, "cells": cells, "over": over, "kind": term.kind})
    return rows


def _told_with(fit: Fit, term: Term) -> str:
    """A category's shares sum to 1, so the others would give a withheld one away."""
    if term.covariate is not None and fit.study.covariate(term.covariate).kind == "category":
        return term.covariate
    return term.name


def _mean_text(term: Term, mean: float) -> str:
    if term.kind in ("level", "missing"):
        return f"{mean:.1%}"
    if term.kind == "date":
        return str(pd.Timestamp(int(mean), unit="us").date())
    # To a hundredth of a standard deviation or so: enough to see any difference that matters.
    decimals = 2 - int(np.floor(np.log10(np.nanstd(term.values) * 3)))
    if decimals > 8 or abs(mean) >= 1e12:
        return _signed(f"{mean:.6g}")
    return _signed(f"{round(mean, max(decimals, 0)) + 0.0:,.{max(decimals, 0)}f}")


def _signed(text: str) -> str:
    return text.replace("-", "−")


def _method_row(fit: Fit, method: MethodResult | SkippedMethod) -> dict[str, object]:
    """Not `worst_term`, which can be the name of a rare level."""
    cells = method_cells(fit, method) if method["skipped"] is None else []
    ours = method["method"] == "ahb"
    return {"label": method["label"], "ours": ours, "skipped": method["skipped"], "cells": cells}
