"""The candidates in the default stack. Fitting them gives a function that predicts with all."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from ahb.models.additive import fit_additive
from ahb.models.inputs import Inputs
from ahb.models.single_index import fit_single_index

Candidates = Callable[[Inputs], np.ndarray]

_FEATURES_IN_TREES = 30
_POOLED_RATE, _RESIDUAL_RATE, _PROPENSITY_RATE = 0.3, 0.2, 0.25  # the trees' learning rates
_LEAST_NEWTON_WEIGHT = 0.01
_LARGEST_LOGIT = 10  # of a candidate


def fit_outcomes(train: Inputs, t: np.ndarray, y: np.ndarray, seed: int, n: int) -> Candidates:
    """Predicts rows by arm by candidate. `n`, the study's size, sets the effort for all folds.

    The candidates are the arms' means, the additive model, boosted trees with the treatment as a
    feature, the additive model plus trees on its residuals, and a single-index model.
    """
    centre, spread = y.mean(), y.std() or 1.0
    y = (y - centre) / spread
    means, additive = [y[t == arm].mean() for arm in (0, 1)], fit_additive(train, y, seed, t)
    features = additive.ranking[:_FEATURES_IN_TREES]
    x, rounds = train.scaled[:, features], _rounds(n)
    pooled = HistGradientBoostingRegressor(**_trees(rounds, _POOLED_RATE, seed))
    pooled.fit(np.column_stack([x, t]), y)
    smooth = additive.predict(train)
    own = np.where(t, smooth[:, 1], smooth[:, 0])
    on_residuals = HistGradientBoostingRegressor(**_trees(rounds // 2, _RESIDUAL_RATE, seed))
    on_residuals.fit(np.column_stack([x, smooth.mean(axis=1)]), y - own)
    index = fit_single_index(x, t, y, smooth.mean(axis=1))

    def predict(new: Inputs) -> np.ndarray:
        x, smooth = new.scaled[:, features], additive.predict(new)
        rest, bent = on_residuals.predict(np.column_stack([x, smooth.mean(axis=1)])), index(x)
        by_arm = [
            [
                np.full(len(x), means[arm]),
                smooth[:, arm],
                pooled.predict(np.column_stack([x, np.full(len(x), arm)])),
                smooth[:, arm] + rest,
                bent[:, arm],
            ]
            for arm in (0, 1)
        ]
        return centre + spread * np.transpose(by_arm, (2, 0, 1))

    return predict


def fit_propensity(train: Inputs, t: np.ndarray, shift: float, seed: int, n: int) -> Candidates:
    """Predicts logits plus `shift`, rows by candidate.

    The candidates are the base rate, a logistic regression, one Newton step from it with the
    additive model's terms, and boosted trees.
    """
    base = np.log(t.mean() / (1 - t.mean()))
    linear = LogisticRegression(max_iter=1000).fit(train.scaled, t)
    logit = linear.decision_function(train.scaled)
    weights = np.maximum(expit(logit) * expit(-logit), _LEAST_NEWTON_WEIGHT)
    working = logit - base + (t - expit(logit)) / weights
    additive = fit_additive(train, working, seed, weights=weights)
    features = additive.ranking[:_FEATURES_IN_TREES]
    trees = HistGradientBoostingClassifier(**_trees(_rounds(n) // 2, _PROPENSITY_RATE, seed))
    trees.fit(train.scaled[:, features], t)

    def predict(new: Inputs) -> np.ndarray:
        logits = [
            np.full(len(new.scaled), base),
            linear.decision_function(new.scaled),
            base + additive.predict(new)[:, 0],
            trees.decision_function(new.scaled[:, features]),
        ]
        return np.clip(np.column_stack(logits) + shift, -_LARGEST_LOGIT, _LARGEST_LOGIT)

    return predict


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
