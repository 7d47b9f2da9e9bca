"""From a matching and an outcome to the estimate of an average effect."""

import numpy as np

from ahb.effects.estimate import Estimate, Influence, Interval, interval
from ahb.matching.cells import CellMatching
from ahb.matching.matching import Matching, effective_size
from ahb.models.models import Predictions
from ahb.study.outcome import Outcome

UNMATCHED = "difference in means"  # in place of an estimand


def difference_in_means(t: np.ndarray, outcome: Outcome) -> Estimate:
    y = outcome.values
    sources = (Influence.of_mean(y, t), Influence.of_mean(-y, ~t))
    return Estimate(outcome, y[t].mean(), y[~t].mean(), sources)


def weighted_estimate(
    matching: Matching, outcome: Outcome, predictions: Predictions, adjust: bool
) -> Estimate:
    """The weighted difference between the arms, for two or more focal units.

    With `adjust`, each arm's mean is the focal units' mean prediction plus that arm's weighted
    residuals. Without it, the predictions only tell the noise from the signal.
    """
    t, focal, weights, n = matching.t, matching.is_focal, matching.weights, matching.is_focal.sum()
    residuals = predictions.residuals(t, outcome)
    treated, control = (
        (predictions.under(arm)[focal].sum() + (weights * residuals)[t == arm].sum()) / n
        if adjust
        else (weights * outcome.values)[t == arm].sum() / n
        for arm in (True, False)
    )
    signed = np.where(t, residuals, -residuals)
    own = predictions.f1 - predictions.f0 + signed
    uses = matching.match_weights / n
    as_match = _pull(signed, uses * t) + _pull(signed, uses * ~t)
    sources: tuple[Influence, ...]
    if t[focal].all() or not t[focal].any():
        matches = Influence(as_match, _degrees_of_freedom(uses))
        sources = (Influence.of_mean(own, focal), matches)
    else:
        # With both arms focal, a row's residual enters twice, so the two would not be independent.
        values = Influence.of_mean(own, focal).values + as_match
        sources = (Influence(values, _degrees_of_freedom(weights), n / (n - 1)),)
    return Estimate(outcome, treated, control, sources)


def log_ratio_interval(
    matching: Matching, estimate: Estimate, predictions: Predictions
) -> Interval:
    """For the logarithm of the two means' ratio, by the delta method."""
    t, focal = matching.t, matching.is_focal
    weighted = matching.weights * predictions.residuals(t, estimate.outcome)
    treated, control = (
        (focal * (predictions.under(arm) - mean) + (t == arm) * weighted) / mean / focal.sum()
        for arm, mean in ((True, estimate.treated_mean), (False, estimate.control_mean))
    )
    source = Influence(treated - control, estimate.interval.degrees_of_freedom)
    return interval(np.log(estimate.treated_mean / estimate.control_mean), [source])


def paired_estimate(
    matching: CellMatching, outcome: Outcome, residuals: np.ndarray
) -> tuple[Estimate, np.ndarray]:
    """The mean of each focal unit's difference from its matches, and those differences.

    The error is the differences' own spread, plus their covariance through shared rows.
    `residuals` stand for each row's noise, given what was matched on.
    """
    t, y, focal, n = matching.t, outcome.values, matching.is_focal, matching.is_focal.sum()
    matched, uses = np.full(len(y), np.nan), matching.match_weights
    matched[focal] = matching.matched_sums(y, np.flatnonzero(focal))
    treated, control = np.where(t, y, matched), np.where(t, matched, y)
    noise, squares = np.where(t, residuals, -residuals) / n, matching.squared_weights
    spread = Influence.of_mean(treated - control, focal)
    if n * spread.variance <= 1e-20 * y.var():
        # A few units with a binary outcome often agree by chance, which is no sign of certainty.
        spread = Influence(np.sqrt(focal + squares) * noise, n - 1)
    shared = np.sqrt(np.maximum(uses**2 - squares, 0) + 2 * focal * uses)
    sources = (spread, Influence(shared * noise, _degrees_of_freedom(shared)))
    estimate = Estimate(outcome, treated[focal].mean(), control[focal].mean(), sources)
    return estimate, treated - control


def _pull(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each weight, times the row's residual less the weighted mean of the other rows'.

    The weights have a fixed sum, so an error that all the predictions share moves nothing.
    """
    rest, others = weights.sum() - weights, weights @ residuals - weights * residuals
    alone = rest <= 1e-9 * weights.sum()
    return weights * (residuals - np.divide(others, rest, np.zeros(len(rest)), where=~alone))


def _degrees_of_freedom(weights: np.ndarray) -> float:
    """A variance weighs squared residuals by squared weights, so the heaviest few decide it."""
    return max(effective_size(weights**2), 1)
