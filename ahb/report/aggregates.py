"""The sections that every report has. None of them describes a single person."""

import json
from typing import Any

from ahb.baselines.compare import comparison_notes
from ahb.baselines.experiment import experimental_effect
from ahb.diagnostics.outcome_values import is_weighted, observed_values
from ahb.diagnostics.overlap import overlap
from ahb.diagnostics.results import MethodResult, Placebo, SkippedMethod
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.plots.forests import comparison_plot, stability_plot
from ahb.plots.sensitivity import sensitivity_plot
from ahb.report.disclosure import fewest_rows, mean_is_safe, rerun_notes
from ahb.report.histograms import effects_histogram, overlap_histogram
from ahb.report.summary import headline
from ahb.report.withholding import unnamed
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded, worded_placebo, worded_stability, worded_verdict
from ahb.wording.sentences import method_cells
from ahb.wording.text import arm_titles, column_label, column_list


def aggregates(fit: Fit, annotations: Annotations) -> dict[str, Any]:
    experiment = experimental_effect(fit)
    fewest, hidden = fewest_rows(fit), remembered_sensitivity(fit)
    fit, roles = unnamed(fit), fit.study.roles
    placebos = annotations.placebos
    stability = annotations.stability
    comparison = annotations.comparison
    figures = {
        "effects": effects_histogram(fit, fewest),
        "overlap": overlap_histogram(fit, fewest),
        "sensitivity": sensitivity_plot(hidden, fit),
        "comparison": comparison_plot(fit, comparison, experiment) if comparison else None,
        "stability": stability_plot(fit, stability) if stability else None,
    }
    return {
        **headline(fit),
        **({} if _outcome_means_are_safe(fit, fewest) else {"account": None, "risks": None}),
        "treatment": column_label(fit, roles.treatment),
        "outcome": column_label(fit, roles.outcome),
        "arm_titles": arm_titles(fit),
        "verdict": worded_verdict(fit, placebos, stability, hidden),
        "flow": fit.flow,
        "smd_limit": WORST_GOOD_SMD,
        "arms": overlap(fit).to_dict("index"),
        "has_censoring": has_censoring(fit),
        "is_weighted": is_weighted(fit.outcome),
        "sensitivity": worded(fit, hidden),
        "placebos": [_placebo(fit, each) for each in placebos],
        "stability": stability
        and worded_stability(fit, stability | {"notes": rerun_notes(stability)}),
        "comparison": [_method_row(fit, method) for method in comparison or ()],
        "comparison_notes": comparison_notes(fit, comparison or []),
        "provenance": fit.provenance,
        "fewest": fewest,
        "figures": {name: json.loads(each.to_json()) for name, each in figures.items() if each},
    }


def _placebo(fit: Fit, found: Placebo) -> dict[str, object]:
    return {
        **worded_placebo(fit, found),
        "outcome": column_label(fit, found["outcome"]),
        "dropped": column_list(fit, found["dropped"]),
    }


def _outcome_means_are_safe(fit: Fit, fewest: int) -> bool:
    y, t = observed_values(fit.outcome), fit.study.t
    return all(mean_is_safe(y[arm], fit.weights[arm], fewest) for arm in (t, ~t))


def _method_row(fit: Fit, method: MethodResult | SkippedMethod) -> dict[str, object]:
    """Not `worst_term`, which can be the name of a rare level."""
    cells = method_cells(fit, method) if method["skipped"] is None else []
    ours = method["method"] == "ahb"
    return {"label": method["label"], "ours": ours, "skipped": method["skipped"], "cells": cells}
