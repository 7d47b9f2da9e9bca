"""Each baseline, from a fit's study to an estimate, weights and unit effects."""

from collections.abc import Callable

import numpy as np

from ahb.baselines.full import full_matching
from ahb.baselines.links import Baseline, estimate, seeking_arms
from ahb.baselines.nearest import nearest, nearest_on_score
from ahb.baselines.scores import noise_given, propensity_score, whitened
from ahb.baselines.strata import coarsened_strata, within_strata
from ahb.effects.average import difference_in_means
from ahb.errors import InputError
from ahb.fit.fit import Fit


def prognostic_score(fit: Fit, treated: bool) -> np.ndarray:
    """What a unit of this arm is matched on: the fit's prediction of the outcome it lacks."""
    return fit.predictions.f0 if treated else fit.predictions.f1


def _naive(fit: Fit) -> Baseline:
    """It gives every unit the same effect."""
    effect = difference_in_means(fit.study)
    focal = np.isin(fit.study.t, seeking_arms(fit.settings.estimand))
    return Baseline(effect, np.ones(len(focal)), np.where(focal, effect.estimate, np.nan))


def _full(fit: Fit) -> Baseline:
    study, estimand, seed = fit.study, fit.settings.estimand, fit.settings.seed
    score = propensity_score(study)
    strata, cells = full_matching(score, study.t, seed), np.unique(score, return_inverse=True)[1]
    links = [within_strata(strata, cells, study.t == arm) for arm in seeking_arms(estimand)]
    return estimate(study, estimand, links, noise_given(score, study, seed))


def _prognostic(fit: Fit) -> Baseline:
    study, estimand, seed = fit.study, fit.settings.estimand, fit.settings.seed
    links, noise = [], np.zeros(len(study))
    for arm in seeking_arms(estimand):
        score, seeks = prognostic_score(fit, arm), study.t == arm
        links.append(nearest_on_score(score, seeks))
        noise[~seeks] = noise_given(score, study, seed)[~seeks]
    return estimate(study, estimand, links, noise)


def _cem(fit: Fit) -> Baseline:
    study, estimand, strata = fit.study, fit.settings.estimand, coarsened_strata(fit.study)
    links = [within_strata(strata, strata, study.t == arm) for arm in seeking_arms(estimand)]
    return estimate(study, estimand, links, fit.predictions.residuals(study) ** 2)


def _mahalanobis(fit: Fit) -> Baseline:
    study, estimand = fit.study, fit.settings.estimand
    points, place = whitened(study)
    links = [nearest(points, place, study.t == arm) for arm in seeking_arms(estimand)]
    return estimate(study, estimand, links, fit.predictions.residuals(study) ** 2)


def _propensity(fit: Fit) -> Baseline:
    study, estimand, score = fit.study, fit.settings.estimand, propensity_score(fit.study)
    links = [nearest_on_score(score, study.t == arm) for arm in seeking_arms(estimand)]
    return estimate(study, estimand, links, noise_given(score, study, fit.settings.seed))


METHODS: dict[str, tuple[str, Callable[[Fit], Baseline]]] = {
    "naive": ("Naive difference", _naive),
    "full": ("Full matching", _full),
    "prognostic": ("Prognostic score", _prognostic),
    "cem": ("Coarsened exact", _cem),
    "mahalanobis": ("Mahalanobis", _mahalanobis),
    "propensity": ("Propensity score", _propensity),
}


def check_method(method: str) -> None:
    if method not in list(METHODS):
        raise InputError(f'There is no method "{method}". Choose from {", ".join(METHODS)}.')


def run_baseline(fit: Fit, method: str) -> Baseline:
    """On all of the study's rows: AHB's trimming and limits do not apply."""
    check_method(method)
    return METHODS[method][1](fit)
