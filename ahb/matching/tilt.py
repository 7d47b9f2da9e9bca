"""Exponential tilting: the least change to the box weights that balances the means."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

RIDGE = 0.01


def tilted(
    columns: np.ndarray, priority: np.ndarray, focal: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Weights with the same sum whose means of `columns` come close to the `focal` rows' means.

    A column's `priority` scales it against the ridge. A row of weight 0 keeps it.
    """
    used = np.flatnonzero(weights)
    target = columns[focal]
    z = columns[used] - target.mean(axis=0)
    overall = columns.std(axis=0)
    spread = np.where(target.std(axis=0) > 1e-6 * overall, target.std(axis=0), overall)
    varies = overall > 1e-12 * np.abs(columns).max(axis=0)
    z = z[:, varies] * (priority[varies] / spread[varies])
    base = np.log(weights[used])

    def loss(tilt: np.ndarray) -> tuple[float, np.ndarray]:
        score = base + z @ tilt
        return logsumexp(score) + RIDGE * tilt @ tilt / 2, softmax(score) @ z + RIDGE * tilt

    def curvature(tilt: np.ndarray) -> np.ndarray:
        share = softmax(base + z @ tilt)
        mean = share @ z
        return (z.T * share) @ z - np.outer(mean, mean) + RIDGE * np.eye(len(tilt))

    tilt = np.zeros(z.shape[1])
    if len(tilt):
        options = {"gtol": 1e-8}
        tilt = minimize(
            loss, tilt, jac=True, hess=curvature, method="trust-exact", options=options
        ).x
    out = np.zeros_like(weights)
    out[used] = softmax(base + z @ tilt) * weights.sum()
    return out
