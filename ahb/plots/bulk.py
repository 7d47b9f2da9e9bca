"""Where most of some values lie, so that a few far ones do not flatten a figure."""

import numpy as np

_TAIL_SHARE = 0.05
_SHORTEST_TAIL = 0.4  # of the bulk's length; a shorter tail costs the figure little


def bulk(framed: np.ndarray, drawn: np.ndarray) -> tuple[float, float]:
    """The range of `framed` less its far values. Infinite on a side where `drawn` ends near it."""
    framed = framed[~np.isnan(framed)]
    if not len(framed) or not np.ptp(framed):
        return -np.inf, np.inf
    shares = _TAIL_SHARE, 1 - _TAIL_SHARE
    low, high = np.quantile(framed, shares)
    if low == high:  # nearly all share one value
        low, high = np.quantile(np.unique(framed), shares)
    reach = (high - low) / 2
    low = max(low - reach, framed.min() - reach / 5)
    high = min(high + reach, framed.max() + reach / 5)
    tail = _SHORTEST_TAIL * (high - low)
    return (
        float(low) if np.nanmin(drawn) < low - tail else -np.inf,
        float(high) if np.nanmax(drawn) > high + tail else np.inf,
    )
