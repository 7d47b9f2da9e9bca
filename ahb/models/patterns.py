"""The pair of features over which a fit's residuals most plainly form a pattern, of any shape."""

from itertools import combinations

import numpy as np
from scipy.stats import chi2

_MOST_FEATURES = 16
_BINS = 5
# The chance that noise alone gives a pair. It can be high: the ridge drops a term that is no use.
_FALSE_ALARMS = 0.5


def patterned_pair(
    scaled: np.ndarray, ranking: np.ndarray, residuals: np.ndarray, root: np.ndarray
) -> np.ndarray | None:
    """By the residuals' sums on a grid of quantiles. `root` is the root of each row's weight."""
    features = ranking[:_MOST_FEATURES]
    edges = np.quantile(scaled[:, features], np.arange(1, _BINS) / _BINS, axis=0).T
    bins = {f: own.searchsorted(scaled[:, f]) for f, own in zip(features, edges, strict=True)}
    pairs, weighted = list(combinations(features, 2)), residuals * root
    if not pairs:
        return None
    scores, cells_used = [], []
    for a, b in pairs:
        cells = bins[a] * _BINS + bins[b]
        sums, squares = np.bincount(cells, weighted), np.bincount(cells, weighted**2)
        scores.append((sums[squares > 0] ** 2 / squares[squares > 0]).sum())
        cells_used.append(max(np.count_nonzero(squares), 1))
    chances = chi2.sf(scores, cells_used)
    best = chances.argmin()
    return np.array(pairs[best]) if chances[best] < _FALSE_ALARMS / len(pairs) else None
