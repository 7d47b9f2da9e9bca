"""From a matching and an outcome to the estimate of an average effect."""

from collections.abc import Sequence

import numpy as np

from ahb.effects.estimate import Estimate
from ahb.effects.risks import Risk
from ahb.effects.variance import Clusters, Influence, total_variance
from ahb.matching.cells import CellMatching
from ahb.matching.matching import Matching, effective_size
from ahb.models.models import Predictions
from ahb.study.outcome import Outcome

UNMATCHED = "difference in means"  # in place of an estimand

_Arm = tuple[float, Sequence[Influence], np.ndarray]  # a mean, its errors and the rows' weights


def difference_in_means(t: np.ndarray, outcome: Outcome) -> Estimate:
    y = outcome.values
    treated, control = (
        Influence.of_mean(values, arm, outcome.clusters) for values, arm in ((y, t), (-y, ~t))
    )
    arms = (y[t].mean(), [treated], 1.0 * t), (y[~t].mean(), [control], 1.0 * ~t)
    return _estimate(outcome, treated.beside(control), *arms)


def weighted_estimate(
    matching: Matching, outcome: Outcome, predictions: Predictions, adjust: bool
) -> Estimate:
    """The weighted difference between the arms, for two or more focal units.

    With `adjust`, each arm's mean is the focal units' mean prediction plus that arm's weighted
    residuals. Without it, the predictions only tell the noise from the signal.
    """
    t, focal, weights, n = matching.t, matching.is_focal, matching.weights, matching.is_focal.sum()
    residuals = predictions.residuals(t, outcome)

    def arm(level: bool) -> _Arm:
        rows, predicted = t == level, predictions.under(level)
        total = predicted[focal].sum() + (weights * residuals)[rows].sum()
        mean = (total if adjust else (weights * outcome.values)[rows].sum()) / n
        return (
            mean,
            _errors(matching, predicted, rows * residuals, outcome.clusters),
            weights * rows,
        )

    signed = np.where(t, residuals, -residuals)
    sources = _errors(matching, predictions.f1 - predictions.f0, signed, outcome.clusters)
    return _estimate(outcome, sources, arm(True), arm(False))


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

    def arm(level: bool, values: np.ndarray) -> _Arm:
        weights = matching.weights * (t == level) / n
        return values[focal].mean(), [Influence.of_weighted_mean(y, weights, None)], weights

    sources = spread, Influence(shared * noise, shared)
    return _estimate(outcome, sources, arm(True, treated), arm(False, control)), treated - control


def _errors(
    matching: Matching, predicted: np.ndarray, residuals: np.ndarray, clusters: Clusters
) -> tuple[Influence, ...]:
    """Of the focal units' mean of `predicted`, plus the weighted mean of `residuals`."""
    t, focal = matching.t, matching.is_focal
    uses = matching.match_weights / focal.sum()
    treated, controls = (
        Influence.of_weighted_mean(residuals, uses * arm, clusters) for arm in (t, ~t)
    )
    return Influence.of_mean(predicted + residuals, focal, clusters).beside(treated + controls)


def _estimate(
    outcome: Outcome, sources: tuple[Influence, ...], treated: _Arm, control: _Arm
) -> Estimate:
    with_it, without = (
        Risk(float(mean), total_variance(errors), effective_size(weights))
        for mean, errors, weights in (treated, control)
    )
    risks = (with_it, without) if outcome.binary else None
    return Estimate(with_it.mean, without.mean, sources, risks)
