"""Exponential tilting: the least change to the matches' weights that balances the means."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ahb.matching.matching import Matching

RIDGE = 0.01
# For a matching and one of its focal arms, the columns z to balance, for every row. They are
# centred on the focal units' means, and scaled against the ridge.
Balancing = Callable[[Matching, bool], np.ndarray]


def tilted(
    z: np.ndarray,
    units: np.ndarray,
    matches: np.ndarray,
    weights: np.ndarray,
    sample_weights: np.ndarray,
) -> np.ndarray:
    """`weights` times exp(lambda . z), adding up to 1 for each unit, with a mean of z near 0.

    `units`, `matches` and `weights` have an entry for each pair, by unit. `matches` are rows of z,
    and `units` of `sample_weights`. One lambda serves all units, and minimises their weighted mean
    of log(sum of weight * exp(lambda . z)) plus the ridge.
    """
    rows, starts, unit = np.unique(units, return_index=True, return_inverse=True)
    sizes = sample_weights[rows] / sample_weights[rows].mean()
    used, match = np.unique(matches, return_inverse=True)
    z, count = z[used], len(starts)
    base = np.log(np.maximum(weights, np.finfo(float).tiny))

    @lru_cache(1)
    def at(tilt: tuple[float, ...]) -> tuple[float, np.ndarray]:
        score = base + (z @ tilt)[match]
        highest = np.maximum.reduceat(score, starts)
        shares = np.exp(score - highest[unit])
        totals = np.add.reduceat(shares, starts)
        return float((sizes * (highest + np.log(totals))).mean()), shares / totals[unit]

    def loss(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        value, shares = at(tuple(tilt))
        gradient = np.bincount(match, shares * sizes[unit]) @ z / count
        return value + RIDGE * tilt @ tilt / 2, gradient + RIDGE * tilt

    def curvature(tilt: np.ndarray) -> np.ndarray:
        shares = at(tuple(tilt))[1]
        means = csr_array((shares, match, np.append(starts, len(match)))) @ z
        means *= np.sqrt(sizes)[:, None]
        # A matrix times its own transpose takes half the time of any other product.
        weighted = z * np.sqrt(np.bincount(match, shares * sizes[unit]))[:, None]
        within = weighted.T @ weighted - means.T @ means
        return within / count + RIDGE * np.eye(len(tilt))

    tilt = np.zeros(z.shape[1])
    if len(tilt):
        options = {"gtol": 1e-8}
        tilt = minimize(
            loss, tilt, jac=True, hess=curvature, method="trust-exact", options=options
        ).x
    return at(tuple(tilt))[1]
