"""Each baseline, from a fit's study to an estimate, weights and unit effects."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ahb.baselines.full import full_matching
from ahb.baselines.nearest import nearest, nearest_on_score
from ahb.baselines.scores import propensity_score, residuals_given, trends_along, whitened
from ahb.baselines.strata import coarsened_strata, within_strata
from ahb.effects.average import UNMATCHED, difference_in_means, paired_estimate, weighted_estimate
from ahb.effects.estimate import Effect
from ahb.errors import InputError, require_name
from ahb.fit.fit import Fit
from ahb.matching.cells import CellMatching, Links
from ahb.models.models import Predictions
from ahb.study.study import Study


@dataclass(frozen=True)
class Baseline:
    """Arrays are aligned with the study's rows."""

    effect: Effect
    weights: np.ndarray  # as `Matching.weights`
    unit_effects: np.ndarray  # NaN for a row that is not a matched focal unit


def _naive(study: Study, predictions: Predictions, seed: int) -> Baseline:
    """It gives every unit the same effect."""
    effect = difference_in_means(study.t, study.outcome).effect(UNMATCHED)
    focal = study.estimand.is_focal(study.t)
    return Baseline(effect, np.ones(len(focal)), np.where(focal, effect.estimate, np.nan))


def _full(study: Study, predictions: Predictions, seed: int) -> Baseline:
    score = propensity_score(study)
    strata, cells = full_matching(score, study.t, seed), np.unique(score, return_inverse=True)[1]
    links = [within_strata(strata, cells, study.t == arm) for arm in study.estimand.focal_arms]
    return _baseline(study, links, residuals_given(score, study, seed), trends_along(score, study))


def _prognostic(study: Study, predictions: Predictions, seed: int) -> Baseline:
    """A unit is matched on the prediction of the outcome that it lacks."""
    links, residuals = [], np.zeros(len(study))
    for arm in study.estimand.focal_arms:
        score, is_focal = predictions.under(not arm), study.t == arm
        links.append(nearest_on_score(score, is_focal))
        residuals[~is_focal] = residuals_given(score, study, seed)[~is_focal]
    return _baseline(study, links, residuals, predictions)


def _cem(study: Study, predictions: Predictions, seed: int) -> Baseline:
    strata = coarsened_strata(study)
    links = [within_strata(strata, strata, study.t == arm) for arm in study.estimand.focal_arms]
    return _baseline(study, links, predictions.residuals(study.t, study.outcome), predictions)


def _mahalanobis(study: Study, predictions: Predictions, seed: int) -> Baseline:
    points, place = whitened(study)
    links = [nearest(points, place, study.t == arm) for arm in study.estimand.focal_arms]
    return _baseline(study, links, predictions.residuals(study.t, study.outcome), predictions)


def _propensity(study: Study, predictions: Predictions, seed: int) -> Baseline:
    score = propensity_score(study)
    links = [nearest_on_score(score, study.t == arm) for arm in study.estimand.focal_arms]
    return _baseline(study, links, residuals_given(score, study, seed), trends_along(score, study))


def _baseline(
    study: Study, links: list[Links], residuals: np.ndarray, expected: Predictions
) -> Baseline:
    """`residuals` and `expected` are the outcome's, given what was matched on."""
    matching, estimand = CellMatching.of(study, links), study.estimand
    kept, wanted = int(matching.is_focal.sum()), int(estimand.is_focal(study.t).sum())
    if kept < 2:
        raise InputError(
            f"Only {kept} of {wanted:,} {estimand.noun} have a match, and an interval needs two. "
            "Use fewer covariates."
        )
    estimate, differences = paired_estimate(matching, study.outcome, residuals)
    if study.clusters is not None:
        # Residuals between neighbours have the right size, but lose what a cluster's rows share.
        estimate = weighted_estimate(matching, study.outcome, expected, adjust=False)
    label = estimand.label(kept, study.wanted)
    return Baseline(estimate.effect(label), matching.weights, differences)


METHODS: dict[str, tuple[str, Callable[[Study, Predictions, int], Baseline]]] = {
    "naive": ("Naive difference", _naive),
    "full": ("Full matching", _full),
    "prognostic": ("Prognostic score", _prognostic),
    "cem": ("Coarsened exact", _cem),
    "mahalanobis": ("Mahalanobis", _mahalanobis),
    "propensity": ("Propensity score", _propensity),
}


def run_baseline(fit: Fit, method: str) -> Baseline:
    """On all of the study's rows: AHB's trimming and limits do not apply."""
    require_name(method, METHODS, "method")
    return METHODS[method][1](fit.study, fit.predictions, fit.settings.seed)
