"""Outcome models other than the stack: what they take and give, and BART."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np

from ahb.errors import InputError
from ahb.models.features import Feature, feature_values

# Both take rows coded as `Study.x`. The features are those of the whole study, not of one fold.
Predictor = Callable[[np.ndarray], np.ndarray]  # to outcomes, rows by arm
Learner = Callable[[Sequence[Feature], np.ndarray, np.ndarray, np.ndarray, int], Predictor]


def require_bart() -> None:
    if find_spec("stochtree") is None:
        raise InputError(
            'BART needs the bart extra. Install it with pip install ".[bart]", or set '
            "`outcome_model` to stack."
        )


def bart() -> Learner:
    """One sum of trees for both arms, with the treatment as a feature."""
    require_bart()
    from stochtree import BARTModel

    def fit(
        features: Sequence[Feature], x: np.ndarray, t: np.ndarray, y: np.ndarray, seed: int
    ) -> Predictor:
        if y.min() == y.max():
            return lambda new: np.full((len(new), 2), y[0])
        model, general = BARTModel(), {"random_seed": seed % 2**31, "num_threads": 1}
        known = np.column_stack([feature_values(features, x), t])
        model.sample(known, y, num_gfr=10, num_mcmc=200, general_params=general)

        def predict(new: np.ndarray) -> np.ndarray:
            twice = np.tile(feature_values(features, new), (2, 1))
            both_arms = np.column_stack([twice, np.repeat([0.0, 1.0], len(new))])
            return model.predict(both_arms, terms="y_hat").mean(axis=1).reshape(2, -1).T

        return predict

    return fit
