"""The candidates in the default stack. Each is fitted on some rows and predicts others."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from ahb.models.additive import Inputs, fit_additive


def outcome_candidates(
    train: Inputs, t: np.ndarray, y: np.ndarray, new: Inputs, seed: int
) -> np.ndarray:
    """New rows by arm by candidate."""
    centre, spread = y.mean(), y.std() or 1.0
    y = (y - centre) / spread
    additive = fit_additive(train, t, y, new)
    means = np.tile([y[~t].mean(), y[t].mean()], (len(new.scaled), 1))
    candidates = [means, additive.predicted]
    if len(y) >= 100:
        model = HistGradientBoostingRegressor(
            max_depth=3, max_iter=40, learning_rate=0.2, early_stopping=False, random_state=seed
        )
        model.fit(np.column_stack([train.scaled, t]), y)
        candidates.append(
            np.column_stack(
                [
                    model.predict(np.column_stack([new.scaled, np.full(len(new.scaled), arm)]))
                    for arm in (0, 1)
                ]
            )
        )
    return centre + spread * np.stack(candidates, axis=2)


def propensity_candidates(train: Inputs, t: np.ndarray, new: Inputs, seed: int) -> np.ndarray:
    """New rows by candidate, as logits. The first is the base rate."""
    base = np.full(len(new.scaled), np.log(t.mean() / (1 - t.mean())))
    linear = LogisticRegression(max_iter=500).fit(train.scaled, t).decision_function(new.scaled)
    candidates = [base, linear]
    if len(t) >= 100:
        model = HistGradientBoostingClassifier(
            max_depth=3,
            max_iter=30,
            learning_rate=0.2,
            l2_regularization=2,
            early_stopping=False,
            random_state=seed,
        )
        candidates.append(model.fit(train.scaled, t).decision_function(new.scaled))
    return np.column_stack(candidates)
