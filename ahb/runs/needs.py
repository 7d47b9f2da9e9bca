"""The slow results that a page can need, each with a guess at its time.

The guesses are in CPU seconds, from the figures of `benchmarks/features.py`. They decide only
whether a request or a job does the work.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ahb.baselines.one_unit import remembered_propensity
from ahb.diagnostics.balance import balance_numbers
from ahb.diagnostics.curves import unmatched_survival
from ahb.diagnostics.forest import USUAL_BANDS
from ahb.diagnostics.results import ForestColumn
from ahb.diagnostics.strengths import MOST_COLUMNS, MOST_ROWS_PER_ARM
from ahb.diagnostics.subgroups import split_and_compare
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.effects.survival import HazardRatio, RestrictedMean, Survival
from ahb.fit.fit import Fit
from ahb.fit.survival import survival
from ahb.heterogeneity.records import HeterogeneityRecord
from ahb.matching.smd import listed_terms
from ahb.plots.heterogeneity import plotted_modifiers
from ahb.plots.selection import Selection, selected
from ahb.plots.selection_effect import effect_by_key, selection_by_key, selection_key

Need = list[Any]  # a name in `SLOW`, then its function's arguments after the fit
CHECKS: list[Need] = [["balance"], ["sensitivity"]]  # the verdict's


class Slow(NamedTuple):
    stage: str
    function: Callable[..., Any]  # memoised for the fit
    seconds: Callable[..., float]  # with the same arguments
    has_words: bool = False  # it depends on the labels, or on the table's other columns
    to_json: Callable[[Any], Any] = lambda result: result
    from_json: Callable[[Any], Any] = lambda stored: stored


def forest_needs(columns: Iterable[ForestColumn]) -> list[Need]:
    return [["subgroups", each["column"], each["bands"], *each["cuts"]] for each in columns]


def modifier_needs(found: HeterogeneityRecord | None) -> list[Need]:
    return [["subgroups", name, USUAL_BANDS] for name in plotted_modifiers(found)] if found else []


def selection_needs(selection: Selection) -> list[Need]:
    return [["selection", selection_key(selection)]] if selection else []


def curve_needs(fit: Fit) -> list[Need]:
    return [["curves"], ["unmatched curves"]] if fit.outcome.follow_up else []


def expected_seconds(fit: Fit, needs: Iterable[Need]) -> float:
    return sum(SLOW[name].seconds(fit, *arguments) for name, *arguments in needs)


def _balance_seconds(fit: Fit) -> float:
    return len(listed_terms(fit.study)) * (5e-4 + 2e-7 * len(fit.study))


def _sensitivity_seconds(fit: Fit) -> float:
    rows = min(len(fit.study), 2 * MOST_ROWS_PER_ARM)
    return rows * (1e-5 + 3e-10 * min(3 * len(listed_terms(fit.study)), MOST_COLUMNS) ** 2)


def _subgroups_seconds(fit: Fit, by: str, bands: int, *cuts: float) -> float:
    study = fit.study
    if by not in study.names:
        return _rematching_seconds(fit, len(study))
    groups = len(study.covariate(by).levels) or (len(cuts) + 1 if cuts else bands)
    return 3e-7 * groups * len(study) + 2e-8 * study.x.size


def _selection_seconds(fit: Fit, key: str) -> float:
    selection = selection_by_key(key)
    if any(each.field.is_measure for each in selection):  # it gets only counts
        return 0
    if all(each.field.name in fit.study.names for each in selection):
        return _subgroups_seconds(fit, selection[0].field.name, 1)
    return _rematching_seconds(fit, int(selected(fit, selection).sum()))


def _rematching_seconds(fit: Fit, rows: int) -> float:
    """Rows that are chosen on another column than a covariate are matched again."""
    return rows * (2e-5 + 2e-6 * len(fit.study.names))


def _propensity_seconds(fit: Fit, _arm: bool) -> float:
    terms = len(listed_terms(fit.study))
    return len(fit.study) * terms * (1.5e-7 + 5e-10 * terms)


def _curves(stage: str, function: Callable[[Fit], Survival]) -> Slow:
    def to_json(found: Survival) -> list[Any]:
        measures = asdict(found.rmst), asdict(found.hazard_ratio)
        return [found.horizon, *measures, found.curves.to_dict("list"), found.time_unit]

    def from_json(stored: list[Any]) -> Survival:
        horizon, rmst, ratio, curves, unit = stored
        measures = RestrictedMean(**rmst), HazardRatio(**ratio)
        return Survival(horizon, *measures, pd.DataFrame(curves), unit)

    return Slow(stage, function, lambda fit: 7e-6 * len(fit.study), False, to_json, from_json)


SLOW = {
    "balance": Slow("Checking the balance", balance_numbers, _balance_seconds),
    "sensitivity": Slow("Weighing each covariate", remembered_sensitivity, _sensitivity_seconds),
    "subgroups": Slow("Estimating each group", split_and_compare, _subgroups_seconds, True),
    "selection": Slow("Estimating the selection's effect", effect_by_key, _selection_seconds, True),
    "curves": _curves("Estimating the matched curves", survival),
    "unmatched curves": _curves("Estimating the unmatched curves", unmatched_survival),
    "propensity": Slow(
        "Fitting the propensity score",
        remembered_propensity,
        _propensity_seconds,
        to_json=np.ndarray.tolist,
        from_json=np.array,
    ),
}
