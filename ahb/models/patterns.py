"""The pair of features over which a fit's residuals most plainly form a pattern, of any shape."""

from itertools import combinations

import numpy as np
from scipy.special import chdtrc

_MOST_FEATURES = 16
_BINS = 5
# The chance that noise alone gives a pair. It can be high: the ridge drops a term that is no use.
_FALSE_ALARMS = 0.5


def patterned_pair(
    scaled: np.ndarray, ranking: np.ndarray, residuals: np.ndarray, root: np.ndarray
) -> np.ndarray | None:
    """By the residuals' sums on a grid of quantiles. `root` is the root of each row's weight."""
    features = ranking[:_MOST_FEATURES]
    if len(features) < 2:
        return None
    columns, weighted = scaled.T[features], residuals * root
    # Sorting is quicker than the selection that `quantile` would make.
    edges = np.quantile(np.sort(columns), np.arange(1, _BINS) / _BINS, axis=1)
    bins = (columns > edges[:, :, None]).sum(axis=0)
    pairs, squared = list(combinations(range(len(features)), 2)), weighted**2
    sums, squares = np.empty((2, len(pairs), _BINS**2))
    for k, (a, b) in enumerate(pairs):
        cells = bins[a] * _BINS + bins[b]
        sums[k], squares[k] = (np.bincount(cells, v, _BINS**2) for v in (weighted, squared))
    is_used = squares > 0
    scores = (sums**2 / np.where(is_used, squares, 1)).sum(axis=1)
    chances = chdtrc(np.maximum(is_used.sum(axis=1), 1), scores)
    best = chances.argmin()
    return features[list(pairs[best])] if chances[best] < _FALSE_ALARMS / len(pairs) else None
