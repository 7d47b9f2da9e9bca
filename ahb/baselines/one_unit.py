"""One unit's AHB matches beside its nearest on the prognostic and the propensity score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.baselines.methods import METHODS
from ahb.baselines.scores import propensity_score, shuffled_order
from ahb.diagnostics.differing import differing
from ahb.diagnostics.outcome_values import observed_values
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.memo import per_fit
from ahb.options import Spec

UNIT = "This unit"
_COUNT = Spec("Matches shown", "integer", ge=1)


@dataclass(frozen=True)
class UnitComparison:
    """The frames are indexed by (method, unit), and begin with the unit itself."""

    values: pd.DataFrame  # the covariates, then the outcome, which is NaN if censored
    differs: pd.DataFrame  # of the same shape: whether a covariate differs from the unit's
    rows: np.ndarray  # each line's row in the study
    box_matches: int  # how many of the other arm the box holds, shown or not
    weights: np.ndarray  # each line's as an AHB match; NaN on the other lines
    skipped: dict[str, str]  # why a method has no lines


def compare_unit(fit: Fit, row: int, count: int = 3) -> UnitComparison:
    """Each method's `count` nearest units of the other arm, by its own distance; AHB's heaviest."""
    count = _COUNT.checked("count", count)
    study, predictions, treated = fit.study, fit.predictions, bool(fit.study.t[row])
    others, chosen, skipped = np.flatnonzero(study.t != treated), {UNIT: np.array([row])}, {}

    def nearest(rows: np.ndarray, *scores: np.ndarray) -> np.ndarray:
        distance = np.sum([np.abs(score[rows] - score[row]) for score in scores], axis=0)
        return rows[shuffled_order(distance, fit.settings.seed)[:count]]

    in_box, weights = others[:0], np.zeros(0)
    try:
        match = unit_match(fit, row)
        in_box, weights = np.intersect1d(match.members, others), match.weights[:count]
        scores = predictions.f0, predictions.f1, fit.scale.logit_factor * predictions.logit
        chosen["AHB"] = match.matches[:count] if fit.has_matches else nearest(in_box, *scores)
    except InputError as error:
        skipped["AHB"] = str(error)
    chosen[METHODS["prognostic"][0]] = nearest(others, predictions.under(not treated))
    try:
        chosen[METHODS["propensity"][0]] = nearest(others, remembered_propensity(fit, treated))
    except InputError as error:
        skipped[METHODS["propensity"][0]] = str(error)

    rows = np.concatenate(list(chosen.values()))
    methods = [method for method, matches in chosen.items() for _ in matches]
    index = pd.MultiIndex.from_arrays(
        [methods, fit.unit_ids[rows].to_flat_index()], names=["method", "unit"]
    )
    values, differs, marks = {}, {}, differing(fit, row, rows)
    for name in study.roles.covariates:
        covariate, column = study.covariate(name), study.values(name)
        values[name] = [covariate.decoded(value) for value in column[rows]]
        differs[name] = marks[:, study.names.index(name)]
    values[study.outcome.name] = observed_values(study.outcome)[rows].tolist()
    differs[study.outcome.name] = np.zeros(len(rows), bool)
    frames = pd.DataFrame(values, index), pd.DataFrame(differs, index)
    weights = np.pad(weights, (1, len(rows) - len(weights) - 1), constant_values=np.nan)
    return UnitComparison(*frames, rows, len(in_box), weights, skipped)


@per_fit
def remembered_propensity(fit: Fit, arm: bool) -> np.ndarray:
    return propensity_score(fit.study, arm)
