"""From a matching and an outcome to the estimate of an average effect."""

import numpy as np

from ahb.effects.estimate import Estimate
from ahb.effects.risks import Risk
from ahb.effects.variance import Clusters, Influence, total_variance
from ahb.matching.cells import CellMatching
from ahb.matching.matching import Matching, effective_size
from ahb.models.models import Predictions
from ahb.study.outcome import Outcome

UNMATCHED = "difference in means"  # in place of an estimand


def difference_in_means(t: np.ndarray, outcome: Outcome) -> Estimate:
    y, weights = outcome.values, outcome.sample_weights
    treated, control = (
        Influence.of_mean(values, weights * arm, outcome.clusters)
        for values, arm in ((y, t), (-y, ~t))
    )
    means = [float(np.average(y[arm], weights=weights[arm])) for arm in (t, ~t)]
    risks = (
        Risk(means[0], treated.variance, effective_size(weights[t])),
        Risk(means[1], control.variance, effective_size(weights[~t])),
    )
    return Estimate(means[0], means[1], treated.beside(control), risks if outcome.binary else None)


def weighted_estimate(
    matching: Matching, outcome: Outcome, predictions: Predictions, adjust: bool
) -> Estimate:
    """The weighted difference between the arms, for two or more focal units.

    With `adjust`, each arm's mean is the focal units' mean prediction plus that arm's weighted
    residuals. Without it, the predictions only tell the noise from the signal.
    """
    t, weights, n = matching.t, matching.weights, matching.is_focal.sum()
    residuals = predictions.residuals(t, outcome)

    def mean(arm: bool) -> float:
        total = (
            matching.focal_weights @ predictions.under(arm) + (weights * residuals)[t == arm].sum()
        )
        return float((total if adjust else (weights * outcome.values)[t == arm].sum()) / n)

    def risk(arm: bool) -> Risk:
        errors = _errors(matching, predictions.under(arm), (t == arm) * residuals, outcome.clusters)
        return Risk(mean(arm), total_variance(errors), effective_size(weights * (t == arm)))

    signed = np.where(t, residuals, -residuals)
    sources = _errors(matching, predictions.f1 - predictions.f0, signed, outcome.clusters)
    risks = (risk(True), risk(False)) if outcome.binary else None
    return Estimate(mean(True), mean(False), sources, risks)


def paired_estimate(
    matching: CellMatching, outcome: Outcome, residuals: np.ndarray
) -> tuple[Estimate, np.ndarray]:
    """The mean of each focal unit's difference from its matches, and those differences.

    The error is the differences' own spread, plus their covariance through shared rows.
    `residuals` stand for each row's noise, given what was matched on. Rows are independent.
    """
    t, y, focal, n = matching.t, outcome.values, matching.is_focal, matching.is_focal.sum()
    matched, uses = np.full(len(y), np.nan), matching.match_weights
    matched[focal] = matching.matched_sums(y, np.flatnonzero(focal))
    treated, control = np.where(t, y, matched), np.where(t, matched, y)
    noise, squares = np.where(t, residuals, -residuals) / n, matching.squared_weights
    spread = Influence.of_mean(np.where(focal, treated - control, 0), focal, None)
    if n * spread.variance <= 1e-20 * y.var():
        # A few units often agree by chance, which is no sign of certainty.
        spread = Influence(np.sqrt(focal + squares) * noise, spread.weights, None, 1)
    shared = np.sqrt(np.maximum(uses**2 - squares, 0) + 2 * focal * uses)

    means = {True: float(treated[focal].mean()), False: float(control[focal].mean())}

    def risk(arm: bool) -> Risk:
        weights = matching.weights * (t == arm) / n
        variance = Influence.of_weighted_mean(y, weights, None).variance
        return Risk(means[arm], variance, effective_size(weights))

    sources = spread, Influence(shared * noise, shared)
    risks = (risk(True), risk(False)) if outcome.binary else None
    return Estimate(means[True], means[False], sources, risks), treated - control


def _errors(
    matching: Matching, predicted: np.ndarray, residuals: np.ndarray, clusters: Clusters
) -> tuple[Influence, ...]:
    """Of the focal units' mean of `predicted`, plus the weighted mean of `residuals`."""
    t, focal = matching.t, matching.is_focal
    uses = matching.match_weights / focal.sum()
    treated, controls = (
        Influence.of_weighted_mean(residuals, uses * arm, clusters) for arm in (t, ~t)
    )
    of_units = Influence.of_mean(predicted + residuals, matching.focal_weights, clusters)
    return of_units.beside(treated + controls)
