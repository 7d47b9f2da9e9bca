"""The sections that every report has. None of them describes a single person."""

import json
from typing import Any

from ahb.baselines.compare import comparison_notes
from ahb.baselines.experiment import experimental_effect
from ahb.diagnostics.outcome_values import is_weighted
from ahb.diagnostics.overlap import overlap
from ahb.diagnostics.results import MethodResult, Placebo, SkippedMethod
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.plots.forests import comparison_plot, stability_plot
from ahb.plots.sensitivity import sensitivity_plot
from ahb.report.disclosure import fewest_rows, rerun_notes
from ahb.report.histograms import effects_histogram, overlap_histogram
from ahb.report.safe_checks import (
    bounded_gaps,
    exact_terms,
    outcome_means_are_safe,
    safe_sensitivity,
    safe_verdict,
)
from ahb.report.summary import headline
from ahb.report.withholding import unnamed
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded, worded_placebo, worded_stability
from ahb.wording.sentences import method_cells
from ahb.wording.text import arm_titles, column_label, column_list


def aggregates(fit: Fit, annotations: Annotations) -> dict[str, Any]:
    experiment = experimental_effect(fit)
    fewest, hidden = fewest_rows(fit), safe_sensitivity(fit)
    placebos = annotations.placebos
    stability = annotations.stability
    comparison = annotations.comparison
    ran = (each for each in comparison or () if each["skipped"] is None)
    bounded = [each["method"] for each in ran if each["worst_term"] not in exact_terms(fit)]
    finding = headline(unnamed(fit), bounded_gaps(fit))
    finding |= {} if outcome_means_are_safe(fit) else {"account": None, "risks": None}
    fit, roles, verdict = unnamed(fit), fit.study.roles, safe_verdict(fit, annotations)
    figures = {
        "effects": effects_histogram(fit, fewest),
        "overlap": overlap_histogram(fit, fewest),
        "sensitivity": sensitivity_plot(hidden, fit),
        "comparison": comparison_plot(fit, comparison, experiment, bounded) if comparison else None,
        "stability": stability_plot(fit, stability) if stability else None,
    }
    return {
        **finding,
        "treatment": column_label(fit, roles.treatment),
        "outcome": column_label(fit, roles.outcome),
        "arm_titles": arm_titles(fit),
        "verdict": verdict,
        "flow": fit.flow,
        "smd_limit": WORST_GOOD_SMD,
        "arms": overlap(fit).to_dict("index"),
        "has_censoring": has_censoring(fit),
        "is_weighted": is_weighted(fit.outcome),
        "sensitivity": worded(fit, hidden),
        "placebos": [_placebo(fit, each) for each in placebos],
        "stability": stability
        and worded_stability(fit, stability | {"notes": rerun_notes(stability)}),
        "comparison": [_method_row(fit, method, bounded) for method in comparison or ()],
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


def _method_row(
    fit: Fit, method: MethodResult | SkippedMethod, bounded: list[str]
) -> dict[str, object]:
    """Not `worst_term`, which can be the name of a rare level."""
    cells = (
        method_cells(fit, method, method["method"] in bounded) if method["skipped"] is None else []
    )
    ours = method["method"] == "ahb"
    return {"label": method["label"], "ours": ours, "skipped": method["skipped"], "cells": cells}
