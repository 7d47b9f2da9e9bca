"""Curved and joint terms of the leading confounders, for the tilt to balance.

Where the same interaction drives both treatment and outcome, both models shrink it, and their
errors multiply into a bias that balancing the predictions cannot see. Balancing the terms can.
"""

from itertools import combinations

import numpy as np
from scipy.stats import rankdata

_CONFOUNDERS = 3
_BINS = 5


def confounder_terms(features: np.ndarray, outcome: np.ndarray, logit: np.ndarray) -> np.ndarray:
    """Quadratics in the ranks, alone and in pairs, of the features that move both predictions."""
    ranks = 2 * (rankdata(features, axis=0) - 0.5) / len(features) - 1
    strength = [_explained(rank, outcome) * _explained(rank, logit) for rank in ranks.T]
    leading = ranks.T[np.argsort(np.negative(strength), kind="stable")[:_CONFOUNDERS]]
    shapes = [(rank, rank**2 - 1 / 3) for rank in leading]
    pairs = [a * b for one, other in combinations(shapes, 2) for a in one for b in other]
    return np.column_stack([square for _, square in shapes] + pairs)


def _explained(rank: np.ndarray, values: np.ndarray) -> float:
    """The variance of the values' means over bins of the rank."""
    bins = ((rank + 1) / 2 * _BINS).astype(int)
    sums = np.bincount(bins, values - values.mean())
    return float((sums**2 / np.maximum(np.bincount(bins), 1)).sum() / len(values))
