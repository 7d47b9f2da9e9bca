"""How strong a hidden confounder would be, if it were as strong as each observed covariate.

It would add as much as the covariate does, out of what is left *with* the covariate: the gain.
That is s / (1 - s), where s is the covariate's share of what is left without it.
Refitting the whole stack per covariate would take minutes, so additive models stand in for it.
"""

from collections.abc import Iterable
from functools import partial
from typing import Literal

import numpy as np
from scipy.linalg import cholesky, pinvh, solve_triangular
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, RidgeCV

from ahb.diagnostics.outcome_values import censoring_noise, is_weighted
from ahb.fit.fit import Fit
from ahb.matching.matching import effective_size
from ahb.models.basis import additive_basis
from ahb.models.folds import at_most
from ahb.models.models import LARGEST_LOGIT
from ahb.study.estimand import Estimand

MOST_ROWS_PER_ARM = 10_000
MOST_COLUMNS = 1_000
MOST_BENCHMARKS = 15
FEWEST_ROWS_PER_ARM = 10
_LARGEST_GAIN = 0.99  # nothing can explain more than all that is left


def weight_moment(logit: np.ndarray, estimand: Estimand) -> np.ndarray:
    """Its mean over the focal units is proportional to the mean squared weight."""
    odds = np.exp(np.clip(logit, -LARGEST_LOGIT, LARGEST_LOGIT))
    if estimand.covers_both_arms:
        return 2 + odds + 1 / odds
    return odds if True in estimand.focal_arms else 1 / odds


def unexplained(fit: Fit) -> float:
    """The sum of the squared residuals, by sampling weight, in the arms that supply matches."""
    weights = fit.study.sample_weights * fit.study.estimand.can_match(fit.study.t)
    return max(float(weights @ (fit.residuals**2 - censoring_noise(fit.outcome))), 0.0)


def population_logit(fit: Fit) -> np.ndarray:
    """The fit's logit is the sample's. This moves it as the sampling weights move a line in it."""
    logit, t = fit.predictions.logit, fit.study.t
    if not is_weighted(fit.outcome):
        return logit
    x = logit[:, None]
    return logit + _logit(x, t, fit.study.sample_weights) - _logit(x, t, np.ones(len(t)))


def covariate_strengths(fit: Fit) -> tuple[dict[str, tuple[float, float]], list[str]]:
    """Each covariate's outcome share and treatment share, and notes on what was left out."""
    study = fit.study
    rows = np.flatnonzero(at_most(study.t, MOST_ROWS_PER_ARM, fit.settings.seed))
    t, y = study.t[rows], study.outcome.values[rows]
    if min(t.sum(), (~t).sum()) < FEWEST_ROWS_PER_ARM:
        return {}, [f"Covariates are benchmarked only with {FEWEST_ROWS_PER_ARM} rows in each arm."]
    basis, owners = additive_basis(study.covariates, study.x[rows], min(t.sum(), (~t).sum()))
    if not 0 < len(owners) <= MOST_COLUMNS:
        return {}, [f"Covariates are benchmarked only if they make 1 to {MOST_COLUMNS:,} columns."]
    names = list(dict.fromkeys(owners.tolist()))
    blocks = [owners == name for name in names]
    # Weights have a mean of 1 in each arm, as the penalties assume. `stands_for` has the rest.
    weights, stands_for = study.sample_weights[rows], {}
    for arm in (True, False):
        weights[t == arm] /= weights[t == arm].mean()
        stands_for[arm] = study.sample_weights[study.t == arm].sum() / (t == arm).sum()

    errors = np.sum(
        [
            stands_for[arm] * _left_out_errors(basis[own], y[own], blocks, weights[own])
            for arm in fit.study.estimand.match_arms
            for own in [t == arm]
        ],
        axis=0,
    )
    # The bound's scale has the fit's own residuals, which are smaller where it finds interactions.
    left = min(errors[0], unexplained(fit))
    outcome_gains = (errors[1:] - errors[0]) / max(left, 1e-12 * errors.max(), 1e-300)

    focal = np.isin(rows, fit.focal)
    if not focal.any():
        return {}, ["Too few units are matched to benchmark the covariates."]
    counts = (weights * np.where(t, stands_for[True], stands_for[False]))[focal]

    best = np.argsort(-outcome_gains, kind="stable")[:MOST_BENCHMARKS]
    logits = _left_out_logits(basis, t, [blocks[k] for k in best], weights)[:, focal]
    logits += np.log(stands_for[True] / stands_for[False])
    whole, *moments = (weight_moment(logits, study.estimand) @ counts).tolist()
    strengths = {
        names[k]: (
            float(np.clip(outcome_gains[k], 0, _LARGEST_GAIN)),
            _upper_end(max(whole / moment - 1, 0), t, weights),
        )
        for k, moment in zip(best, moments, strict=True)
    }
    note = f"Only the {MOST_BENCHMARKS} covariates that best predict the outcome are benchmarked."
    return strengths, [note] if len(names) > MOST_BENCHMARKS else []


def _upper_end(treatment_share: float, t: np.ndarray, weights: np.ndarray) -> float:
    """Of its 95% interval, since a bound at the estimate would fall short in half of all studies.

    Its root is about a slope in the logit. One that is only noise is at most doubled.
    """
    root = np.sqrt(treatment_share)
    se = np.sqrt(sum(1 / effective_size(weights[arm]) for arm in (t, ~t)))
    return float(min((root + min(root, 1.96 * se)) ** 2, _LARGEST_GAIN))


def _left_out_errors(
    x: np.ndarray, y: np.ndarray, blocks: list[np.ndarray], weights: np.ndarray
) -> np.ndarray:
    """A ridge's leave-one-out squared error with all columns, then without each block."""
    x, y = x - np.average(x, 0, weights), y - np.average(y, 0, weights)
    penalty = RidgeCV(alphas=np.logspace(-1, 4, 11)).fit(x, y, weights).alpha_
    x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    inverse = np.linalg.inv(x.T @ x + penalty * np.eye(x.shape[1]))
    projected = x @ inverse
    slopes = projected.T @ y
    residuals, leverage = y - x @ slopes, (projected * x).sum(axis=1) + weights / weights.sum()
    errors = [np.sum((residuals / (1 - leverage)) ** 2)]
    for block in blocks:
        # Dropping columns is a low-rank update, so no refit is needed.
        update = projected[:, block] @ pinvh(inverse[np.ix_(block, block)])
        without = leverage - (update * projected[:, block]).sum(axis=1)
        errors.append(np.sum(((residuals + update @ slopes[block]) / (1 - without)) ** 2))
    return np.array(errors)


def _left_out_logits(
    x: np.ndarray, t: np.ndarray, blocks: list[np.ndarray], weights: np.ndarray
) -> np.ndarray:
    """A line of a logistic regression's logits with all columns, then one without each block.

    Newton's method would build a Hessian for each step of each. That of the whole regression is
    near enough to scale them all, and then a few steps on the gradient finish them together.
    """
    model = _logistic().fit(x, t, weights)
    design, start = np.column_stack([x, np.ones(len(t))]), np.append(model.coef_, model.intercept_)
    penalty, chance = np.append(np.ones(x.shape[1]), 0), expit(design @ start)
    scaled = design * np.sqrt(weights * chance * (1 - chance))[:, None]
    hessian = scaled.T @ scaled + np.diag(penalty)
    kept = np.array([np.ones(len(start), bool), *(np.append(~block, True) for block in blocks)])
    roots = [cholesky(hessian[np.ix_(own, own)]) for own in kept]

    def solved(parts: Iterable[np.ndarray], trans: Literal["N", "T"]) -> np.ndarray:
        solve = partial(solve_triangular, trans=trans, check_finite=False)
        return np.concatenate(list(map(solve, roots, parts)))

    def slopes_at(steps: np.ndarray) -> np.ndarray:
        slopes = start * kept
        slopes[kept] += solved(np.split(steps, kept.sum(axis=1).cumsum()), "N")
        return slopes

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (slopes := slopes_at(steps)) @ design.T
        surprise = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits))) - t * logits
        gradient = (weights * (expit(logits) - t)) @ design + penalty * slopes
        value = (surprise @ weights + slopes**2 @ penalty / 2).sum()
        return value, solved(map(np.compress, kept, gradient), "T")

    # A step is in standard errors, so this is a thousandth of one.
    options = {"gtol": 1e-3, "ftol": 0}
    found = minimize(loss, np.zeros(kept.sum()), jac=True, method="L-BFGS-B", options=options)
    return slopes_at(found.x) @ design.T


def _logit(x: np.ndarray, t: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return _logistic().fit(x, t, weights).decision_function(x)


def _logistic() -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky")
