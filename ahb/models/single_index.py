"""A single-index model: one weighted sum of the features, which each arm bends in its own way.

It suits outcomes whose causes multiply, such as costs, counts and small risks.
"""

from collections.abc import Callable

import numpy as np

from ahb.models.design import arm_slices
from ahb.models.ridge import Family, GroupRidge

_BENDS = np.linspace(-1.2, 1.2, 24)  # per standard deviation of the index; 0 is not among them
_STEPS, _ROUNDS = 3, 3
_DOUBT = 0.3


def fit_single_index(
    x: np.ndarray, t: np.ndarray, y: np.ndarray, start: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Fit `y` as a + b exp(c index) in each arm, by Gauss-Newton from an index like `start`.

    The function predicts rows by arm.
    """
    centre, order = x.mean(axis=0), np.argsort(t, kind="stable")
    x, y, arm = (x - centre).T.take(order, axis=1), y[order], t[order].astype(int)
    arms, count = arm_slices(t), len(x)
    family = Family(np.arange(count), np.ones((1, count)), 1 / count, _DOUBT)
    slopes = np.linalg.solve(x @ x.T + np.eye(count), x @ start[order])
    for step in range(_STEPS + 1):
        slopes /= (slopes @ x).std() + 1e-9
        index = slopes @ x
        level, scale, bend = np.transpose([_link(index[rows], y[rows]) for rows in arms])
        if step == _STEPS:
            break
        bent = scale[arm] * np.exp(bend[arm] * index)
        steepness = bend[arm] * bent
        design, working = x * steepness, y - level[arm] - bent + steepness * index
        for rows in arms:
            design[:, rows] -= design[:, rows].mean(axis=1, keepdims=True)
            working[rows] -= working[rows].mean()
        ridge = GroupRidge(working, [slice(0, len(y))])
        ridge.add(design, [family])
        ridge.learn(_ROUNDS)
        slopes = ridge.all_coefficients()
    ends = np.transpose([(index[rows].min(), index[rows].max()) for rows in arms])
    lowest, highest = y.min(), y.max()

    def predict(new: np.ndarray) -> np.ndarray:
        # The stack cannot judge an arm's curve where that arm has no rows. So there the curve goes
        # straight on, and no further than any outcome has.
        index = ((new - centre) @ slopes)[:, None]
        within = np.clip(index, *ends)
        curve = level + scale * np.exp(bend * within) * (1 + bend * (index - within))
        return np.clip(curve, lowest, highest)

    return predict


def _link(index: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The a, b and c that fit one arm best."""
    curves = np.exp(_BENDS[:, None] * index)
    means = curves.mean(axis=1)
    curves -= means[:, None]
    moments = curves @ y
    scales = moments / (np.vecdot(curves, curves) + _BENDS**2)
    best = np.argmax(scales * moments)
    return y.mean() - scales[best] * means[best], scales[best], _BENDS[best]
