"""What the baselines match on: whitened covariates and a logistic propensity score."""

import warnings

import numpy as np
from scipy.linalg import LinAlgWarning
from scipy.special import expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ahb.errors import InputError
from ahb.matching.matching import focal_weights
from ahb.models.features import feature_matrix
from ahb.models.models import Predictions
from ahb.study.study import Study

MOST_COLUMNS = 500


def whitened(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, such that Euclidean distance is Mahalanobis', and each row's among them.

    The covariance is pooled within the arms, as MatchIt's is.
    """
    matrix, _ = feature_matrix(study.covariates, study.x)
    if not 0 < matrix.shape[1] <= MOST_COLUMNS:
        raise InputError(
            f"The covariates make {matrix.shape[1]:,} varying columns, and this method takes 1 to "
            f"{MOST_COLUMNS}. Use fewer covariates or levels."
        )
    matrix = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0)
    centred = matrix.copy()
    for arm in (study.t, ~study.t):
        centred[arm] -= matrix[arm].mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(matrix))
    kept = variances > 1e-10 * variances.max()
    # Equal rows are adjacent in a study. Transforming each once keeps them equal to the last bit.
    is_new = np.append(True, (matrix[1:] != matrix[:-1]).any(axis=1))
    return matrix[is_new] @ (axes[:, kept] / np.sqrt(variances[kept])), np.cumsum(is_new) - 1


def propensity_score(study: Study, focal_arm: bool) -> np.ndarray:
    """The customary score: a logistic regression on main effects, not AHB's flexible model.

    A match inherits its unit's sampling weight. So the score that balances the two sets the
    weighted focal arm against the other arm as it was sampled.
    """
    is_focal = study.t == focal_arm
    weights = focal_weights(is_focal, study.sample_weights) + ~is_focal
    points, place = whitened(study)
    # The trace of a penalty keeps the fit finite where a level occurs in one arm only.
    model = LogisticRegression(C=1e8, solver="newton-cholesky", tol=1e-10)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", (ConvergenceWarning, LinAlgWarning))
        logits = model.fit(points[place], study.t, weights).decision_function(points)[place]
    if logits[study.t].min() > logits[~study.t].max():
        raise InputError(
            "A logistic regression separates the arms completely, so no unit has a neighbour on "
            "the propensity score. Use fewer covariates."
        )
    return expit(logits)


def shuffled_order(score: np.ndarray, seed: int) -> np.ndarray:
    """Rows by score, with ties in a seeded order that owes nothing to the outcome."""
    return np.lexsort([np.random.default_rng(seed).random(len(score)), score])


def residuals_given(score: np.ndarray, study: Study, seed: int) -> np.ndarray:
    """Each row's noise given its score, judged by its neighbours on either side in its own arm."""
    order, residuals = shuffled_order(score, seed), np.empty(len(study))
    for arm in (True, False):
        rows = order[study.t[order] == arm]
        steps = np.diff(study.outcome.values[rows])
        rises, falls = np.append(-steps[0], steps), np.append(-steps, steps[-1])
        residuals[rows] = np.copysign(np.hypot(rises, falls) / 2, rises + falls)
    return residuals


def trends_along(score: np.ndarray, study: Study) -> Predictions:
    """Each arm's outcome as a line in the propensity score's logit."""
    line = logit(np.clip(score, 1e-3, 1 - 1e-3))
    y, columns = study.outcome.values, np.column_stack([np.ones(len(line)), line])
    f0, f1 = (columns @ np.linalg.lstsq(columns[arm], y[arm])[0] for arm in (~study.t, study.t))
    return Predictions(f0, f1, line)
