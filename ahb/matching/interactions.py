"""Curved and joint terms of the leading confounders, for the tilt to balance.

Where the same interaction drives both treatment and outcome, both models shrink it, and their
errors multiply into a bias that balancing the predictions cannot see. Balancing the terms can.
"""

from itertools import combinations

import numpy as np
from scipy.special import ndtri

_CONFOUNDERS = 3
_BINS = 5
_MOST_SEARCHED, _MOST_ROWS_SEARCHED = 10, 20_000
_DEGREE = 4
_MOST_FROM_ONE_ROW = 0.1
_FALSE_ALARMS = 0.2  # the chance that noise alone gives a pair; balancing it then costs little


def confounder_terms(
    features: np.ndarray, outcome: np.ndarray, logit: np.ndarray, errors: tuple[np.ndarray, ...]
) -> list[np.ndarray]:
    """Quadratics in the ranks, alone and in pairs, of the features that move both predictions.

    `errors` are the two models' residuals. Where they share a finer pattern, it has terms too.
    """
    ranks = [_rank(values) for values in features.T]
    strength = [_explained(rank, outcome) * _explained(rank, logit) for rank in ranks]
    order = np.argsort(np.negative(strength), kind="stable")
    leading = np.reshape([ranks[k] for k in order[:_MOST_SEARCHED]], (-1, len(features)))
    shapes = [(rank, rank**2 - 1 / 3) for rank in leading[:_CONFOUNDERS]]
    pairs = [a * b for one, other in combinations(shapes, 2) for a in one for b in other]
    finer = _shared_pattern(leading, *errors)
    return [square for _, square in shapes] + pairs + finer


def _rank(values: np.ndarray) -> np.ndarray:
    """Between -1 and 1. Ties share their mean rank."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (2 * (counts.cumsum() - counts / 2) / len(values) - 1)[place]


def _shared_pattern(
    ranks: np.ndarray, of_arm: np.ndarray, of_outcome: np.ndarray
) -> list[np.ndarray]:
    """Products of polynomials in the pair of features over which both models err alike, if any.

    The test sums, over pairs of different rows, one's error in the arm times the other's in the
    outcome, times their likeness on those products. That estimates the bias that they leave.
    """
    step = 1 + ranks.shape[1] // _MOST_ROWS_SEARCHED
    a, b = of_arm[::step], of_outcome[::step]
    bases = [_polynomials(rank[::step]) for rank in ranks]
    basis = np.hstack([np.empty((len(a), 0)), *bases])
    owner, squared = np.repeat(range(len(bases)), [each.shape[1] for each in bases]), basis**2
    sums = [(basis.T * errors) @ basis for errors in (a, b)]
    sums += [(squared.T * v) @ squared for v in (a * b, a**2, b**2)]
    scores = {}
    for j, k in combinations(range(len(bases)), 2):
        sums_a, sums_b, own, squares_a, squares_b = (s[owner == j][:, owner == k] for s in sums)
        # A term counts only if many rows carry it, since one outlier can fake any pattern.
        used = (squares_a * squares_b > 0) & (own**2 < _MOST_FROM_ONE_ROW * squares_a * squares_b)
        if used.sum() > _DEGREE:
            products = (sums_a * sums_b - own)[used] / np.sqrt((squares_a * squares_b)[used])
            scores[j, k] = abs(products.sum()) / np.sqrt(used.sum())
    if not scores or max(scores.values()) < -ndtri(_FALSE_ALARMS / 2 / len(scores)):
        return []
    one, other = (_polynomials(ranks[k]).T for k in max(scores, key=lambda pair: scores[pair]))
    return [a * b for a in one for b in other]


def _polynomials(rank: np.ndarray) -> np.ndarray:
    """Orthonormal on these rows, from degree 1. A feature of few values has fewer."""
    degree = min(_DEGREE, len(np.unique(rank)) - 1)
    return np.linalg.qr(np.polynomial.legendre.legvander(rank, degree))[0][:, 1:] * len(rank) ** 0.5


def _explained(rank: np.ndarray, values: np.ndarray) -> float:
    """The variance of the values' means over bins of the rank."""
    bins = ((rank + 1) / 2 * _BINS).astype(int)
    sums = np.bincount(bins, values - values.mean())
    return float((sums**2 / np.maximum(np.bincount(bins), 1)).sum() / len(values))
