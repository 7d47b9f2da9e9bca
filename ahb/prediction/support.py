"""Which new units are unlike anyone in the study, and why."""

from typing import Literal, NamedTuple

import numpy as np

from ahb.fit.fit import Fit
from ahb.matching.likeness import likeness
from ahb.memo import per_numbers
from ahb.prediction.encoding import NewUnits
from ahb.prediction.trained import trained_models
from ahb.study.study import Study

_RANGE_MARGIN = 0.25  # standard deviations beyond the lowest or highest value
_MOST_NUMBERS, _RIDGE, _COMBINATION_MARGIN = 100, 0.01, 1.25
_RARE_ARM = np.log(10)  # an arm's odds, against the base rate's
# The closest case of an arm may be so many times as far as almost any of that arm is from its own.
_SPACING_QUANTILE, _SPACING_FACTOR = 0.99, 1.5
_ALWAYS_NEAR = 0.25  # a mean gap in standard deviations
_ERROR_FACTOR = 3
_ROWS_FOR_SPACING, _CELLS_FOR_SPACING = 300, 1e8


class Doubt(NamedTuple):
    """Why a unit gets no number."""

    code: Literal[
        "level", "missing", "below", "above", "combination", "arm", "far", "limits", "noisy"
    ]
    covariate: int | None = None  # its position in `Study.x`
    arm: bool | None = None  # the one that has nobody like it


def covariate_doubts(study: Study, new: NewUnits) -> dict[int, Doubt]:
    """By unit: a value, or a combination of numbers, that the study has not seen."""
    doubts: dict[int, Doubt] = {}
    for k in map(study.names.index, study.roles.covariates):
        values, known = new.x[:, k], study.x[:, k]
        gaps, seen = np.isnan(values), known[~np.isnan(known)]
        is_number = study.covariates[k].kind != "category" and len(seen) > 0
        margin = _RANGE_MARGIN * seen.std() if is_number else 0.0
        found = {
            Doubt("level", k): new.unknown[:, k] | ~(is_number | gaps | np.isin(values, seen)),
            Doubt("missing", k): gaps & (len(seen) == len(known)),
            Doubt("below", k): values < seen.min(initial=np.inf) - margin,
            Doubt("above", k): values > seen.max(initial=-np.inf) + margin,
        }
        for doubt, units in found.items():
            add_doubt(doubts, doubt, np.flatnonzero(units))
    add_doubt(doubts, Doubt("combination"), np.flatnonzero(_odd_combinations(study, new.x)))
    return doubts


def add_doubt(doubts: dict[int, Doubt], doubt: Doubt, units: np.ndarray) -> None:
    """A unit keeps its first."""
    for unit in units.tolist():
        doubts.setdefault(unit, doubt)


def largest_error(fit: Fit) -> float:
    """Beyond it a group tells less than one row does, and far less than the run's groups do."""
    return max(float(fit.outcome.values.std()), _ERROR_FACTOR * fit.units["se"].median())


def arm_is_absent(fit: Fit, arm: bool, logit: np.ndarray) -> np.ndarray:
    """Where an arm is rare, and fewer than `min_matches` of it were as unlikely to be in it."""
    t, sign = fit.study.t, 1 if arm else -1
    known = np.sort(sign * trained_models(fit).predictions.logit[t == arm])
    base = np.log(len(known) / (len(t) - len(known)))
    as_unlikely = np.searchsorted(known, sign * logit, side="right")
    return (sign * logit < base - _RARE_ARM) & (as_unlikely < fit.settings.min_matches)


@per_numbers
def farthest_near(fit: Fit, arm: bool) -> float:
    """The largest distance at which an arm's closest case still counts as like a unit."""
    study, rows = fit.study, np.flatnonzero(fit.study.t == arm)
    importance = trained_models(fit).problem.importance
    metric = likeness(study, study.estimand.focal_arms[0], importance)
    count = int(np.clip(_CELLS_FOR_SPACING / metric.values[rows].size, 10, _ROWS_FOR_SPACING))
    some = rows[:: 1 + len(rows) // count]
    spacing = [np.partition(metric.distances(row, rows), 1)[1] for row in some]
    return max(_SPACING_FACTOR * float(np.quantile(spacing, _SPACING_QUANTILE)), _ALWAYS_NEAR)


def _odd_combinations(study: Study, x: np.ndarray) -> np.ndarray:
    """Well beyond every row in Mahalanobis distance, on the numbers' ranks.

    Among many covariates, two that clash, such as age and years at work, barely move a mean gap.
    """
    scores, n = [], len(study)
    for k, covariate in enumerate(study.covariates):
        seen = np.sort(study.x[~np.isnan(study.x[:, k]), k])
        if covariate.kind != "category" and len(np.unique(seen)) > 2:
            values = np.append(study.x[:, k], x[:, k])
            ranks = seen.searchsorted(values) + seen.searchsorted(values, "right")
            scores.append(np.where(np.isnan(values), np.nan, ranks))
    if len(scores) < 2:
        return np.zeros(len(x), bool)
    z = np.column_stack(scores[:_MOST_NUMBERS])
    z = np.nan_to_num((z - np.nanmean(z[:n], axis=0)) / np.nanstd(z[:n], axis=0))
    # The rows shape the covariance, so each is judged as if it had been left out.
    inverse = np.linalg.inv(z[:n].T @ z[:n] + _RIDGE * n * np.eye(z.shape[1]))
    leverage = ((z @ inverse) * z).sum(axis=1)
    return leverage[n:] > _COMBINATION_MARGIN**2 * (leverage[:n] / (1 - leverage[:n])).max()
