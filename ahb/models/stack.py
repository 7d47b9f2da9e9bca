"""Cross-fitted stacking in which not even the weights have seen a row's own outcome.

Every model leaves out a *pair* of folds. A fold's prediction is the mean of the models that left
it out, and its stacking weights come from how those models did on their other left-out fold.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import expit

from ahb.models.folds import FOLDS

Pair = tuple[int, int]
Blend = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
TARGET = FOLDS  # the fold of rows that are predicted and never trained on

_MOST_ROWS_FOR_ALL_PAIRS = 5000
_MOST_VALIDATION_ROWS = 50_000
_BORROWED_ROWS = 100  # a small arm's weights lean on both arms' errors, counted as this many rows


def fold_pairs(folds: np.ndarray) -> list[Pair]:
    if (folds == TARGET).any():
        return [(fold, TARGET) for fold in range(FOLDS)]
    if len(folds) <= _MOST_ROWS_FOR_ALL_PAIRS:
        return list(combinations(range(FOLDS), 2))
    return [(fold, (fold + 1) % FOLDS) for fold in range(FOLDS)]


def stacked(folds: np.ndarray, candidates: dict[Pair, np.ndarray], blend: Blend) -> np.ndarray:
    """Predictions for the target rows, or for all rows where there is no target fold.

    `candidates[pair]` covers the rows of the pair's folds. `blend(rows, their candidates, new
    candidates)` learns weights on the first two and applies them to the third.
    """
    wanted = [TARGET] if (folds == TARGET).any() else range(FOLDS)
    rows, predictions = [], []
    for fold in wanted:
        own, other, other_rows = [], [], []
        for pair, values in candidates.items():
            if fold in pair:
                covered = np.flatnonzero(np.isin(folds, pair))
                is_own = folds[covered] == fold
                own.append(values[is_own])
                other.append(values[~is_own])
                other_rows.append(covered[~is_own])
        rows.append(np.flatnonzero(folds == fold))
        predictions.append(
            blend(np.concatenate(other_rows), np.concatenate(other), np.mean(own, axis=0))
        )
    return np.concatenate(predictions)[np.argsort(np.concatenate(rows))]


def blend_outcomes(t: np.ndarray, y: np.ndarray) -> Blend:
    """Least-squares weights for each arm that are non-negative and sum to 1."""

    def blend(rows: np.ndarray, candidates: np.ndarray, new: np.ndarray) -> np.ndarray:
        errors = candidates[np.arange(len(rows)), t[rows].astype(int)] - y[rows, None]
        errors /= np.sqrt((errors**2).mean()) or 1.0
        overall = errors.T @ errors / len(rows)
        blended = np.empty(new.shape[:2])
        for arm in (0, 1):
            own = errors[t[rows] == arm]
            blended[:, arm] = new[:, arm] @ _simplex_weights(own.T @ own + _BORROWED_ROWS * overall)
        return blended

    return blend


def _simplex_weights(error_products: np.ndarray) -> np.ndarray:
    """Minimise w'Ew over the simplex: a non-negative least-squares problem, rescaled."""
    count = len(error_products)
    scaled = error_products / (np.trace(error_products) / count or 1.0) + 1e-6 * np.eye(count)
    system = np.vstack([np.linalg.cholesky(scaled).T, np.ones(count)])
    weights = nnls(system, np.append(np.zeros(count), 1.0))[0]
    return weights / weights.sum()


def blend_logits(t: np.ndarray) -> Blend:
    """Non-negative weights on each candidate's distance from the base rate, by log loss.

    Where treatment is random they shrink to 0, and the propensity is flat.
    """

    def blend(rows: np.ndarray, candidates: np.ndarray, new: np.ndarray) -> np.ndarray:
        every = 1 + len(rows) // _MOST_VALIDATION_ROWS
        arm, base = t[rows[::every]], candidates[::every, 0]
        shifts = candidates[::every, 1:] - base[:, None]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            logit = base + shifts @ weights
            value = (np.logaddexp(0, logit) - arm * logit).sum() + weights @ weights / 2
            return value, shifts.T @ (expit(logit) - arm) + weights

        count = shifts.shape[1]
        weights = minimize(loss, np.zeros(count), jac=True, bounds=[(0, 1.5)] * count).x
        return new[:, 0] + (new[:, 1:] - new[:, :1]) @ weights

    return blend
