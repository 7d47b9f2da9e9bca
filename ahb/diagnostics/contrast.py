"""Whether several estimates differ by more than chance, where they may share rows or clusters.

It is Wald's test on the covariance of their influence values, with the approximate Hotelling
distribution of Zhang (2012) and of Tipton and Pustejovsky (2015). For two estimates that share
nothing, that is Welch's t-test.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import f as fisher

from ahb.effects.estimate import Effect, Estimate
from ahb.effects.variance import Clusters, Influence
from ahb.matching.matching import effective_size
from ahb.study.clusters import cluster_sums

_ROUNDING = 1e-9
_LEAST_SIDE = 0.5  # of half the interval; an adjusted estimate can lie at the very end of it


def among_all(estimate: Estimate, rows: np.ndarray, clusters: Clusters) -> Estimate:
    """An estimate from the rows of a mask, with influence values for every row of the study."""

    def widened(source: Influence) -> Influence:
        values, weights = np.zeros((2, len(rows)))
        values[rows], weights[rows] = source.values, source.weights
        return Influence(values, weights, clusters, source.means_fitted)

    return replace(estimate, sources=tuple(map(widened, estimate.sources)))


def equal_effects_p_value(estimates: Sequence[Estimate]) -> float | None:
    """None for under two estimates, or where too few units or clusters carry them."""
    contrasts = len(estimates) - 1
    if contrasts < 1:
        return None
    values = np.array([each.value for each in estimates])
    terms = np.array([cluster_sums(e.influence, e.sources[0].clusters) for e in estimates])
    covariance = terms @ terms.T
    effects = [each.effect("") for each in estimates]
    if min(each.se for each in effects) <= _ROUNDING * np.abs(values).max():
        return None
    variances = _variances(effects)
    shrinking = np.sqrt(variances / np.maximum(covariance.diagonal(), variances))
    covariance *= np.outer(shrinking, shrinking)
    np.fill_diagonal(covariance, variances)
    degrees = _degrees_of_freedom(estimates, variances)
    if (denominator := degrees - contrasts + 1) < 1 - _ROUNDING:
        return None
    against_first = np.column_stack([-np.ones(contrasts), np.eye(contrasts)])
    gaps, spread = against_first @ values, against_first @ covariance @ against_first.T
    if np.linalg.matrix_rank(spread, hermitian=True) < contrasts:
        return None
    wald = gaps @ np.linalg.solve(spread, gaps)
    return float(fisher.sf(wald * denominator / (degrees * contrasts), contrasts, denominator))


def _variances(effects: Sequence[Effect]) -> np.ndarray:
    """From each interval's side that faces the common effect, as a score test would have them.

    With few events the influence values are too small, and a risk's interval is lopsided. For any
    other outcome these are the influence values' own variances.
    """
    value, se, low, high = np.array([(e.estimate, e.se, e.low, e.high) for e in effects]).T
    facing = np.where(value < np.average(value, weights=se**-2), high - value, value - low)
    return (se * np.maximum(2 * facing / (high - low), _LEAST_SIDE)) ** 2


def _degrees_of_freedom(estimates: Sequence[Estimate], variances: np.ndarray) -> float:
    """Those of a Wishart matrix that varies as much as the contrasts' estimated covariance.

    As in `Influence.degrees_of_freedom`, the weights say how much of a variance each row or
    cluster carries. One that carries much of several estimates costs more than one of each would.
    """
    carried = np.array([_carried(each) for each in estimates]) * variances[:, None]
    precisions = 1 / variances
    centring = np.diag(precisions) - np.outer(precisions, precisions) / precisions.sum()
    spread = ((centring.diagonal() @ carried) ** 2).sum() + (
        centring**2 * (carried @ carried.T)
    ).sum()
    return float(len(estimates) * (len(estimates) - 1) / spread)


def _carried(estimate: Estimate) -> np.ndarray:
    """Each row's or cluster's share of the variance, raised for the means that were fitted."""
    variances = np.array([source.variance for source in estimate.sources])
    parts = variances / variances.sum() if variances.any() else np.ones(len(variances))
    shares = []
    for source, part in zip(estimate.sources, parts, strict=True):
        squares = cluster_sums(source.weights, source.clusters) ** 2
        raised = np.sqrt(effective_size(squares) / source.degrees_of_freedom)
        shares.append(part * raised * squares / (squares.sum() or 1))
    return np.sum(shares, axis=0)
