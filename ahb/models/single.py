"""Outcome models other than the stack: a user's scikit-learn regressor, and BART."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from ahb.errors import InputError

Predictor = Callable[[np.ndarray], np.ndarray]  # features to outcomes, rows by arm
Learner = Callable[[np.ndarray, np.ndarray, np.ndarray, int], Predictor]  # features, t, y, seed


def per_arm(regressor: Any) -> Learner:
    """A fresh copy of the regressor for each arm. Randomness left open follows the seed."""
    if isinstance(regressor, type) or not all(
        hasattr(regressor, method) for method in ("fit", "predict", "get_params")
    ):
        raise InputError(
            f"model must be a scikit-learn regressor, such as Ridge(), not {regressor!r}."
        )
    if hasattr(regressor, "__sklearn_tags__") and is_classifier(regressor):
        raise InputError(
            f"model must be a regressor, and {type(regressor).__name__} is a classifier. "
            "A regressor also serves a binary outcome."
        )
    unseeded = [
        name
        for name, value in regressor.get_params().items()
        if name.endswith("random_state") and value is None
    ]

    def fit(x: np.ndarray, t: np.ndarray, y: np.ndarray, seed: int) -> Predictor:
        seeded = clone(regressor).set_params(**dict.fromkeys(unseeded, seed))
        by_arm = [clone(seeded).fit(x[t == arm], y[t == arm]) for arm in (False, True)]
        return lambda new: np.column_stack([each.predict(new) for each in by_arm])

    return fit


def bart() -> Learner:
    """One sum of trees for both arms, with the treatment as a feature."""
    if find_spec("stochtree") is None:
        raise InputError('BART needs the bart extra. Install it with: pip install ".[bart]"')
    from stochtree import BARTModel

    def fit(x: np.ndarray, t: np.ndarray, y: np.ndarray, seed: int) -> Predictor:
        if y.min() == y.max():
            return lambda new: np.full((len(new), 2), y[0])
        model, general = BARTModel(), {"random_seed": seed % 2**31, "num_threads": 1}
        model.sample(np.column_stack([x, t]), y, num_gfr=10, num_mcmc=200, general_params=general)

        def predict(new: np.ndarray) -> np.ndarray:
            both_arms = np.column_stack([np.tile(new, (2, 1)), np.repeat([0.0, 1.0], len(new))])
            return model.predict(both_arms, terms="y_hat").mean(axis=1).reshape(2, -1).T

        return predict

    return fit
