"""AHB beside the baselines, as one record each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ahb.baselines.methods import METHODS, is_partly_weighted, run_baseline
from ahb.diagnostics.results import Comparison, MethodResult, estimated
from ahb.effects.estimate import Effect
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.matching.matching import effective_size
from ahb.matching.smd import worst_smd
from ahb.progress import Progress, silent

PARTLY_WEIGHTED = (
    "A partly weighted method uses its units' sampling weights, but cannot use the weight of a "
    "lone match. It is biased if sampling depends on the outcome."
)
_CENSORED = "Every method compares the risk by the horizon, on the outcome weighted for censoring."


def compare(
    fit: Fit, methods: Iterable[str] | None = None, *, progress: Progress = silent
) -> Comparison:
    """AHB first. A method that cannot run has None for its numbers, and `skipped` says why."""
    names = [methods] if isinstance(methods, str) else list(METHODS if methods is None else methods)
    for name in names:
        require_name(name, METHODS, "method")
    results: Comparison = [_result(fit, "ahb", "AHB", fit.effect, fit.weights, len(fit.focal))]
    for place, name in enumerate(names):
        label = METHODS[name][0]
        progress(label, place / len(names))
        try:
            found = run_baseline(fit, name)
        except InputError as error:
            blank: Any = dict.fromkeys(results[0])
            results.append(
                blank | {"method": name, "label": label, "units": fit.wanted, "skipped": str(error)}
            )
        else:
            kept = int(np.isfinite(found.unit_effects).sum())
            # The label goes wherever the number does, so it carries the mark.
            label += " (partly weighted)" * is_partly_weighted(fit, name)
            results.append(_result(fit, name, label, found.effect, found.weights, kept))
    progress("Done", 1.0)
    return results


def method_notes(fit: Fit, method: str) -> list[str]:
    return [PARTLY_WEIGHTED] * is_partly_weighted(fit, method) + [_CENSORED] * has_censoring(fit)


def comparison_notes(fit: Fit, methods: Comparison) -> list[str]:
    """Those of the methods that ran, each once."""
    ran = (each["method"] for each in methods if each["skipped"] is None)
    return list(dict.fromkeys(note for method in ran for note in method_notes(fit, method)))


def _result(
    fit: Fit, method: str, label: str, effect: Effect, weights: np.ndarray, kept: int
) -> MethodResult:
    t, (smd, term) = fit.study.t, worst_smd(fit.study, weights)
    return {
        "method": method,
        "label": label,
        **estimated(effect),
        "estimand": effect.estimand,
        "units_kept": kept,
        "n_treated": int(np.count_nonzero(weights[t])),
        "n_control": int(np.count_nonzero(weights[~t])),
        "effective_size": min(
            effective_size(weights[t == arm]) for arm in fit.study.estimand.match_arms
        ),
        "worst_smd": smd,
        "worst_term": term.name if term else None,
        "units": fit.wanted,
        "skipped": None,
        "note": " ".join(method_notes(fit, method)) or None,
    }
