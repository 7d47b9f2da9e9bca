"""The candidates in the default stack. Building a set fits it, and calling it predicts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from ahb.models.additive import AdditiveModel, fit_additive
from ahb.models.inputs import Inputs

Candidates = Callable[[Inputs], np.ndarray]

_FEATURES_IN_TREES = 30
_POOLED_RATE, _RESIDUAL_RATE, _PROPENSITY_RATE = 0.3, 0.2, 0.25  # the trees' learning rates
_LEAST_NEWTON_WEIGHT = 0.01
_LARGEST_CANDIDATE_LOGIT = 10


class OutcomeCandidates:
    """The arms' means, the additive model, boosted trees with the treatment as a feature, and
    the additive model plus trees on each arm's residuals.

    `n`, the study's size, sets the effort for all folds.
    """

    def __init__(self, train: Inputs, t: np.ndarray, y: np.ndarray, seed: int, n: int) -> None:
        self._centre, self._spread = y.mean(), y.std() or 1.0
        y = (y - self._centre) / self._spread
        self._means = [y[t == arm].mean() for arm in (0, 1)]
        self._additive = fit_additive(train, y, seed, t)
        x, rounds = _leading(self._additive, train), _rounds(n)
        self._pooled = HistGradientBoostingRegressor(**_trees(rounds, _POOLED_RATE, seed))
        self._pooled.fit(np.column_stack([x, t]), y)
        residuals = y[:, None] - self._additive.predict(train)
        self._on_residuals = [
            HistGradientBoostingRegressor(**_trees(rounds // 2, _RESIDUAL_RATE, seed)).fit(
                x[t == arm], residuals[t == arm, arm]
            )
            for arm in (0, 1)
        ]

    def __call__(self, new: Inputs) -> np.ndarray:
        """Rows by arm by candidate."""
        x, smooth = _leading(self._additive, new), self._additive.predict(new)
        by_arm = [
            [
                np.full(len(x), self._means[arm]),
                smooth[:, arm],
                self._pooled.predict(np.column_stack([x, np.full(len(x), arm)])),
                smooth[:, arm] + self._on_residuals[arm].predict(x),
            ]
            for arm in (0, 1)
        ]
        return self._centre + self._spread * np.transpose(by_arm, (2, 0, 1))


class PropensityCandidates:
    """The base rate, a logistic regression, one Newton step from it with the additive model's
    terms, and boosted trees. `shift` is added to every logit.
    """

    def __init__(self, train: Inputs, t: np.ndarray, shift: float, seed: int, n: int) -> None:
        self._base, self._shift = np.log(t.mean() / (1 - t.mean())), shift
        self._linear = LogisticRegression(max_iter=1000).fit(train.scaled, t)
        logit = self._linear.decision_function(train.scaled)
        weights = np.maximum(expit(logit) * expit(-logit), _LEAST_NEWTON_WEIGHT)
        working = logit - self._base + (t - expit(logit)) / weights
        self._additive = fit_additive(train, working, seed, weights=weights)
        trees = HistGradientBoostingClassifier(**_trees(_rounds(n) // 2, _PROPENSITY_RATE, seed))
        self._trees = trees.fit(_leading(self._additive, train), t)

    def __call__(self, new: Inputs) -> np.ndarray:
        """Logits, rows by candidate."""
        logits = [
            np.full(len(new.scaled), self._base),
            self._linear.decision_function(new.scaled),
            self._base + self._additive.predict(new)[:, 0],
            self._trees.decision_function(_leading(self._additive, new)),
        ]
        largest = _LARGEST_CANDIDATE_LOGIT
        return np.clip(np.column_stack(logits) + self._shift, -largest, largest)


def _leading(additive: AdditiveModel, inputs: Inputs) -> np.ndarray:
    return inputs.scaled[:, additive.ranking[:_FEATURES_IN_TREES]]


def _rounds(n: int) -> int:
    """More rows support more trees."""
    return int(np.clip(np.sqrt(n) * 0.8, 12, 120))


def _trees(rounds: int, rate: float, seed: int) -> dict[str, Any]:
    return {
        "max_iter": rounds,
        "learning_rate": rate,
        "max_leaf_nodes": 8,
        "min_samples_leaf": 5,
        "l2_regularization": 5,
        "early_stopping": False,
        "random_state": seed,
    }
