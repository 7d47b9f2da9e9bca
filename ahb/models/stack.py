"""Cross-fitted stacking in which not even the weights have seen a row's own outcome.

Every model leaves out a *pair* of folds. A fold's prediction is the mean of the models that left
it out, and its stacking weights come from how those models did on their other left-out fold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.optimize import minimize, nnls
from scipy.special import expit

from ahb.models.folds import FOLDS
from ahb.models.inputs import Inputs
from ahb.models.learners import Candidates

Pair = tuple[int, int]
Combine = Callable[[np.ndarray], np.ndarray]  # candidates' predictions to one
Blend = Callable[[np.ndarray, np.ndarray], Combine]  # learns that from rows and their candidates
TARGET = FOLDS  # the fold of rows that are predicted and never trained on

_MOST_ROWS_FOR_ALL_PAIRS = 5000
_MOST_VALIDATION_ROWS = 50_000
_LARGEST_LOGIT_WEIGHT = 1.5


def fold_pairs(folds: np.ndarray) -> list[Pair]:
    if (folds == TARGET).any():
        return [(fold, TARGET) for fold in range(FOLDS)]
    if len(folds) <= _MOST_ROWS_FOR_ALL_PAIRS:
        return list(combinations(range(FOLDS), 2))
    return [(fold, (fold + 1) % FOLDS) for fold in range(FOLDS)]


@dataclass(frozen=True)
class Stack:
    candidates: dict[Pair, Candidates]
    combine: dict[int, Combine]  # by fold

    def by_fold(self, inputs: Inputs) -> list[np.ndarray]:
        """For new rows: what each fold's stack predicts."""
        predicted = {pair: candidates(inputs) for pair, candidates in self.candidates.items()}
        return [
            combine(np.mean([values for pair, values in predicted.items() if fold in pair], axis=0))
            for fold, combine in self.combine.items()
        ]


def fit_stack(
    folds: np.ndarray, fitted: dict[Pair, tuple[Candidates, np.ndarray]], blend: Blend
) -> tuple[Stack, np.ndarray]:
    """The stack, and its predictions for the target rows, or all rows without a target fold.

    `fitted[pair]` holds the candidates, and their predictions for the rows of the pair's folds.
    """
    wanted = [TARGET] if (folds == TARGET).any() else range(FOLDS)
    rows, predictions, combine = [], [], {}
    for fold in wanted:
        own, other, other_rows = [], [], []
        for pair, (_, values) in fitted.items():
            if fold in pair:
                covered = np.flatnonzero(np.isin(folds, pair))
                is_own = folds[covered] == fold
                own.append(values[is_own])
                other.append(values[~is_own])
                other_rows.append(covered[~is_own])
        combine[fold] = blend(np.concatenate(other_rows), np.concatenate(other))
        rows.append(np.flatnonzero(folds == fold))
        predictions.append(combine[fold](np.mean(own, axis=0)))
    stack = Stack({pair: candidates for pair, (candidates, _) in fitted.items()}, combine)
    return stack, np.concatenate(predictions)[np.argsort(np.concatenate(rows))]


def blend_outcomes(
    t: np.ndarray, y: np.ndarray, rows: np.ndarray, candidates: np.ndarray
) -> Combine:
    """Least-squares weights that are non-negative and sum to 1.

    Both arms have the same. Otherwise the candidates' disagreement would pass for an effect.
    """
    errors = candidates[np.arange(len(rows)), t[rows].astype(int)] - y[rows, None]
    errors /= np.sqrt((errors**2).mean()) or 1.0
    weights = _simplex_weights(errors.T @ errors)
    return lambda new: new @ weights


def _simplex_weights(error_products: np.ndarray) -> np.ndarray:
    """Minimise w'Ew over the simplex: a non-negative least-squares problem, rescaled."""
    count = len(error_products)
    scaled = error_products / (np.trace(error_products) / count or 1.0) + 1e-6 * np.eye(count)
    system = np.vstack([np.linalg.cholesky(scaled).T, np.ones(count)])
    weights = nnls(system, np.append(np.zeros(count), 1.0))[0]
    return weights / weights.sum()


def blend_logits(t: np.ndarray, rows: np.ndarray, candidates: np.ndarray) -> Combine:
    """Non-negative weights on each candidate's distance from the base rate, by log loss.

    Where treatment is random they shrink to 0, and the propensity is flat.
    """
    every = 1 + len(rows) // _MOST_VALIDATION_ROWS
    arm, base = t[rows[::every]], candidates[::every, 0]
    shifts = candidates[::every, 1:] - base[:, None]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logit = base + shifts @ weights
        value = (np.logaddexp(0, logit) - arm * logit).sum() + weights @ weights / 2
        return value, shifts.T @ (expit(logit) - arm) + weights

    bounds = [(0, _LARGEST_LOGIT_WEIGHT)] * shifts.shape[1]
    weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return lambda new: new[:, 0] + (new[:, 1:] - new[:, :1]) @ weights
