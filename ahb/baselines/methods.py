"""Each baseline, from a fit's study to an estimate, weights and unit effects."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import diags_array

from ahb.baselines.full import full_matching
from ahb.baselines.nearest import nearest, nearest_on_score
from ahb.baselines.scores import propensity_score, residuals_given, trends_along, whitened
from ahb.baselines.strata import coarsened_strata, within_strata
from ahb.diagnostics.outcome_values import is_weighted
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
    return Baseline(effect, study.sample_weights, np.where(focal, effect.estimate, np.nan))


def _on_propensity(
    link: Callable[[np.ndarray, np.ndarray, int], Links],
    study: Study,
    predictions: Predictions,
    seed: int,
) -> Baseline:
    """Under sampling weights, each focal arm has a score of its own."""
    arms = study.estimand.focal_arms
    scores = [propensity_score(study, arm) for arm in arms[: 1 + is_weighted(study.outcome)]]
    of_arm = dict.fromkeys((True, False), scores[0]) | dict(zip(arms, scores, strict=False))
    links = [link(of_arm[arm], study.t == arm, seed) for arm in arms]
    trends = replace(trends_along(of_arm[True], study), f1=trends_along(of_arm[False], study).f1)
    return _baseline(study, links, residuals_given(scores[0], study, seed), trends)


def _in_full_strata(score: np.ndarray, is_focal: np.ndarray, seed: int) -> Links:
    cells = np.unique(score, return_inverse=True)[1]
    return within_strata(full_matching(score, is_focal, seed), cells, is_focal)


def _to_nearest(score: np.ndarray, is_focal: np.ndarray, seed: int) -> Links:
    return nearest_on_score(score, is_focal)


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


def _by_sampling_weight(links: Links, sample_weights: np.ndarray) -> Links:
    """Each cell keeps its part of a match, and its rows share that by their sampling weights."""
    cells = links.shares.shape[1]
    rows = np.bincount(links.pool_cells, minlength=cells)
    totals = np.bincount(links.pool_cells, sample_weights[links.pool], cells)
    factors = np.divide(rows, totals, np.zeros(cells), where=rows > 0)
    return links._replace(shares=links.shares @ diags_array(factors))


def _baseline(
    study: Study, links: list[Links], residuals: np.ndarray, expected: Predictions
) -> Baseline:
    """`residuals` and `expected` are the outcome's, given what was matched on."""
    estimand = study.estimand
    kept, wanted = sum(len(each.focal) for each in links), int(estimand.is_focal(study.t).sum())
    if kept < 2:
        raise InputError(
            f"Only {kept} of {wanted:,} {estimand.noun} have a match, and an interval needs two. "
            "Use fewer covariates."
        )
    links = [_by_sampling_weight(each, study.sample_weights) for each in links]
    matching = CellMatching.of(study, links)
    estimate, differences = paired_estimate(matching, study.outcome, residuals)
    if study.clusters is not None or is_weighted(study.outcome):
        # The paired variance is for independent units of equal weight.
        estimate = weighted_estimate(matching, study.outcome, expected, adjust=False)
    label = estimand.label(kept, study.wanted)
    return Baseline(estimate.effect(label), matching.weights, differences)


METHODS: dict[str, tuple[str, Callable[[Study, Predictions, int], Baseline]]] = {
    "naive": ("Naive difference", _naive),
    "full": ("Full matching", partial(_on_propensity, _in_full_strata)),
    "prognostic": ("Prognostic score", _prognostic),
    "cem": ("Coarsened exact", _cem),
    "mahalanobis": ("Mahalanobis", _mahalanobis),
    "propensity": ("Propensity score", partial(_on_propensity, _to_nearest)),
}


def run_baseline(fit: Fit, method: str) -> Baseline:
    """On all of the study's rows: AHB's trimming and limits do not apply."""
    require_name(method, METHODS, "method")
    return METHODS[method][1](fit.study, fit.predictions, fit.settings.seed)


def is_partly_weighted(fit: Fit, method: str) -> bool:
    """Each way of matching leaves many units a lone match, whose own weight then cannot count."""
    return is_weighted(fit.outcome) and method in METHODS and method != "naive"
