"""The candidates in the default stack. Fitting them gives a function that predicts with all."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from ahb.models.additive import fit_additive
from ahb.models.inputs import Inputs
from ahb.models.single_index import fit_single_index
from ahb.models.trees import boosted, trees_find_more

Candidates = Callable[[Inputs], np.ndarray]

_FEATURES_IN_TREES = 30
_POOLED_RATE, _RESIDUAL_RATE, _PROPENSITY_RATE = 0.3, 0.2, 0.38  # the trees' learning rates
_LEAST_NEWTON_WEIGHT = 0.01
_LARGEST_LOGIT = 10  # of a candidate


def fit_outcomes(train: Inputs, t: np.ndarray, y: np.ndarray, seed: int, n: int) -> Candidates:
    """Predicts rows by arm by candidate. `n`, the study's size, sets the effort for all folds.

    The candidates are the arms' means, the additive model, boosted trees with the treatment as a
    feature, the additive model plus trees on its residuals, and a single-index model. Where
    the training rows show nothing for trees to find, the additive model stands in for both kinds.
    """
    centre, spread = y.mean(), y.std() or 1.0
    y = (y - centre) / spread
    means, additive = [y[t == arm].mean() for arm in (0, 1)], fit_additive(train, y, seed, t)
    features = additive.ranking[:_FEATURES_IN_TREES]
    x, smooth = train.scaled[:, features], additive.predict(train)
    level, residuals = smooth.mean(axis=1), y - np.where(t, smooth[:, 1], smooth[:, 0])
    index, with_level = fit_single_index(x, t, y, level), np.column_stack([x, level])
    has_trees = additive.has_sharp_terms or trees_find_more(with_level, residuals, seed)
    if has_trees:
        pooled = HistGradientBoostingRegressor(**boosted(n, 1, _POOLED_RATE, seed))
        pooled.fit(np.column_stack([x, t]), y)
        on_residuals = HistGradientBoostingRegressor(**boosted(n, 2, _RESIDUAL_RATE, seed))
        on_residuals.fit(with_level, residuals)

    def predict(new: Inputs) -> np.ndarray:
        x, smooth = new.scaled[:, features], additive.predict(new)
        by_trees = corrected = smooth
        if has_trees:
            rows = np.empty((len(x), x.shape[1] + 1))  # trees read a row at a time
            rows[:, :-1], rows[:, -1] = x, smooth.mean(axis=1)
            corrected, by_trees = (
                smooth + on_residuals.predict(rows)[:, None],
                np.empty_like(smooth),
            )
            for arm in (0, 1):
                rows[:, -1] = arm
                by_trees[:, arm] = pooled.predict(rows)
        flat = np.broadcast_to(means, smooth.shape)
        return centre + spread * np.stack([flat, smooth, by_trees, corrected, index(x)], axis=2)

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
    trees = HistGradientBoostingClassifier(**boosted(n, 3, _PROPENSITY_RATE, seed))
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
