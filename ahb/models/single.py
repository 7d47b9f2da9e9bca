"""Outcome models other than the stack: a user's scikit-learn regressor, and BART."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier

from ahb.errors import InputError

# (training features, t, y, new features, seed) -> new rows by arm
Model = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


def per_arm(regressor: Any) -> Model:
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

    def predict(x: np.ndarray, t: np.ndarray, y: np.ndarray, new: np.ndarray, seed: int) -> Any:
        seeded = clone(regressor).set_params(**dict.fromkeys(unseeded, seed))
        return np.column_stack(
            [clone(seeded).fit(x[t == arm], y[t == arm]).predict(new) for arm in (False, True)]
        )

    return predict


def bart() -> Model:
    """One sum of trees for both arms, with the treatment as a feature."""
    if find_spec("stochtree") is None:
        raise InputError('BART needs the bart extra. Install it with: pip install ".[bart]"')
    from stochtree import BARTModel

    def predict(x: np.ndarray, t: np.ndarray, y: np.ndarray, new: np.ndarray, seed: int) -> Any:
        if y.min() == y.max():
            return np.full((len(new), 2), y[0])
        both_arms = np.column_stack([np.tile(new, (2, 1)), np.repeat([0.0, 1.0], len(new))])
        model = BARTModel()
        model.sample(
            X_train=np.column_stack([x, t]),
            y_train=y,
            X_test=both_arms,
            num_gfr=10,
            num_mcmc=200,
            general_params={"random_seed": seed % 2**31, "num_threads": 1},
        )
        return model.y_hat_test.mean(axis=1).reshape(2, -1).T

    return predict
