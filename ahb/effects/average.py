"""The average effect in three steps: unmatched, in boxes, and balanced."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import t as student

from ahb.boxes.bits import pack
from ahb.boxes.grid import Grid
from ahb.boxes.groups import match_weights
from ahb.effects.interactions import confounder_terms
from ahb.effects.tilt import tilted
from ahb.models.features import feature_matrix
from ahb.models.predict import Predictions
from ahb.tables.study import Study

# Once the covariates balance, what is left of a cross-fitted prediction is largely its fold's
# noise. That mirrors the outcomes of like rows, so balancing it in full biases the estimate.
_OUTCOME_PRIORITY = 0.2
_LOGIT_PRIORITY = 0.6
# Interactions yield to the covariates themselves, the more so where matches are few.
_TERMS_PRIORITY = 0.7
_MATCHES_FOR_TERMS = 100


@dataclass(frozen=True)
class Effect:
    """An average effect with its 95% interval. The risks are given for a binary outcome."""

    estimate: float
    se: float
    low: float
    high: float
    estimand: str
    treated_risk: float | None = None
    control_risk: float | None = None
    risk_ratio: float | None = None


@dataclass(frozen=True)
class Averages:
    """Weights cover all rows: 1 for being a focal unit, plus the weight earned as a match."""

    steps: dict[str, Effect]
    box_weights: np.ndarray
    balanced_weights: np.ndarray


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def average_effects(
    study: Study,
    predictions: Predictions,
    grid: Grid,
    units: np.ndarray,
    boxes: np.ndarray,
    estimand: str,
) -> Averages:
    """The effect among `units`, which may be of either arm or both. It takes two or more."""
    t, y, n = study.t, study.y, len(units)
    focal = np.zeros(len(study), bool)
    focal[units] = True
    features, _ = feature_matrix(study.covariates, study.x)
    as_match, tilted_match = np.zeros(len(study)), np.zeros(len(study))
    for arm, unseen in ((True, predictions.f0), (False, predictions.f1)):
        if (focal & (t == arm)).any():
            weights = match_weights(grid, boxes[t[units] == arm], pack(t != arm))
            terms = confounder_terms(features, unseen, predictions.logit)
            share = _TERMS_PRIORITY * min(1, effective_size(weights) / _MATCHES_FOR_TERMS)
            columns = np.column_stack([features, unseen, predictions.logit, terms])
            counts = [features.shape[1], 1, 1, terms.shape[1]]
            priority = np.repeat([1, _OUTCOME_PRIORITY, _LOGIT_PRIORITY, share], counts)
            as_match += weights
            tilted_match += tilted(columns, priority, focal & (t == arm), weights)

    # Each step is the mean, over the focal units, of two potential outcomes.
    residuals = predictions.residuals(study)
    box_weights, weights = focal + as_match, focal + tilted_match
    in_boxes = [(box_weights * y)[t == arm].sum() / n for arm in (True, False)]
    balanced = [
        (f[focal].sum() + (weights * residuals)[t == arm].sum()) / n
        for arm, f in ((True, predictions.f1), (False, predictions.f0))
    ]
    steps = {"unmatched": difference_in_means(study)}
    for step, means, matches in (
        ("boxes", in_boxes, as_match),
        ("balanced", balanced, tilted_match),
    ):
        parts = _variance_parts(study, predictions, focal, matches, means[0] - means[1])
        steps[step] = make_effect(means[0], means[1], parts, estimand, study.binary)
    return Averages(steps, box_weights, weights)


def difference_in_means(study: Study) -> Effect:
    arms = [study.y[study.t], study.y[~study.t]]
    parts = [(y.var(ddof=1) / len(y), len(y) - 1.0) for y in arms]
    return make_effect(arms[0].mean(), arms[1].mean(), parts, "difference in means", study.binary)


def _variance_parts(
    study: Study, predictions: Predictions, focal: np.ndarray, matches: np.ndarray, estimate: float
) -> list[tuple[float, float]]:
    """Independent parts of the variance, each with its degrees of freedom."""
    n, residuals = focal.sum(), predictions.residuals(study)
    own = predictions.f1 - predictions.f0 + np.where(study.t, residuals, -residuals)
    if study.t[focal].all() or not study.t[focal].any():
        return [
            (own[focal].var(ddof=1) / n, n - 1.0),
            (((matches * residuals) ** 2).sum() / n**2, max(effective_size(matches) - 1, 1)),
        ]
    # With both arms focal, a row's residual enters twice, so the variances would not add.
    influence = focal * (own - estimate) + matches * np.where(study.t, residuals, -residuals)
    freedom = max(effective_size(focal + matches) - 1, 1)
    return [((influence**2).sum() / (n * (n - 1)), freedom)]


def make_effect(
    treated: float, control: float, parts: list[tuple[float, float]], estimand: str, binary: bool
) -> Effect:
    """The difference of two means, given the parts of its variance and their degrees of freedom.

    The interval is Student's with Satterthwaite's degrees of freedom: a few heavy matches
    leave the variance itself uncertain.
    """
    estimate, variance = float(treated - control), sum(part for part, _ in parts)
    se, margin = float(np.sqrt(variance)), 0.0
    if variance > 0:
        freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
        margin = float(student.ppf(0.975, freedom)) * se
    low, high = estimate - margin, estimate + margin
    if not binary:
        return Effect(estimate, se, low, high, estimand)
    ratio = float(treated / control) if control > 1e-12 and treated >= 0 else None
    return Effect(estimate, se, low, high, estimand, float(treated), float(control), ratio)
