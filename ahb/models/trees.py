"""How much effort boosted trees get, and whether they are worth any."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

_TRIAL = {"max_iter": 3, "learning_rate": 0.3, "max_bins": 31}
_FEWEST_FOR_A_TRIAL = 20  # effective rows, by their share of the squared residuals
_LEAST_Z = 1  # low, since a false alarm costs only time


def boosted(n: int, thinning: int, rate: float, seed: int) -> dict[str, Any]:
    """Settings for a study of `n` rows. More rows support more trees."""
    rounds = int(np.clip(np.sqrt(n) * 0.8, 12, 120))
    # The bins stay at their finest: coarser ones are quicker, but blur a small extreme group.
    return _shape(seed) | {"max_iter": rounds // thinning, "learning_rate": rate}


def trees_find_more(x: np.ndarray, residuals: np.ndarray, seed: int) -> bool:
    """Whether a few trees, grown on two thirds of the rows, predict the residuals of the rest.

    Where a few rows carry the residuals, no trial can tell, and trees get the benefit of the doubt.
    """
    squares = residuals**2
    if squares.sum() ** 2 <= _FEWEST_FOR_A_TRIAL * (squares @ squares):
        return True
    held = np.random.default_rng(seed).permutation(len(x)) % 3 == 0
    trial = HistGradientBoostingRegressor(**_shape(seed), **_TRIAL).fit(x[~held], residuals[~held])
    predicted = trial.predict(x[held])
    products = (predicted - predicted.mean()) * residuals[held]
    return bool(np.ptp(predicted) and products.sum() > _LEAST_Z * np.linalg.norm(products))


def _shape(seed: int) -> dict[str, Any]:
    return {
        "max_leaf_nodes": 8,
        "min_samples_leaf": 5,
        "l2_regularization": 5,
        "early_stopping": False,
        "random_state": seed,
    }
