"""From a study and its predictions to the problem that the solvers work on."""

from dataclasses import dataclass

import numpy as np

from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import RankIndex, make_index
from ahb.boxes.problem import Problem, make_problem
from ahb.errors import InputError
from ahb.models.models import Predictions
from ahb.settings import Settings
from ahb.study.study import Study
from ahb.tables.covariate import MICROSECONDS_PER_DAY

# Floors, so that the noise of a flat model is not blown up.
_LEAST_SPREAD = 0.1  # of the residuals' standard deviation
_LEAST_LOGIT_SPREAD = 0.5
# The correction removes a group's offset from its unit as far as the model is right. This share
# of the squared offset is taken to remain.
_SHIFT_LEFT_BY_CORRECTION = 0.1
# The share of the predictions' spread inside a box that counts as error. Without it, a wide box
# on a steep slope looks perfect, because its two halves cancel.
_SPREAD_SHARE = 0.03
# Both shares shrink in step once the models leave less than this share of the variance unexplained:
# they then have little room to be wrong.
_WELL_PREDICTED = 0.5
# A new unit's predictions are the mean of all folds' models, and steadier than a row's.
_DOUBT_OF_NEW_UNITS = 0.5
# The noise near a row is read off its neighbours in prediction, pooled with the whole arm's.
_FEWEST_EITHER_SIDE = 25
_ROWS_OF_THE_ARM = 20


@dataclass(frozen=True)
class Scale:
    spread: float  # s: the root mean variance of the two predictions over the focal units
    logit_factor: float  # outcome units per unit of logit in the distance
    control_variance: float  # of the residuals
    treated_variance: float


def measure_scale(
    study: Study, predictions: Predictions, focal: np.ndarray, propensity_weight: float
) -> Scale:
    squares = predictions.residuals(study.t, study.outcome) ** 2
    variances = float(squares[~study.t].mean()), float(squares[study.t].mean())
    spread = np.sqrt((predictions.f0[focal].var() + predictions.f1[focal].var()) / 2)
    spread = max(
        spread, _LEAST_SPREAD * np.sqrt(np.mean(variances)), 1e-9 * study.outcome.values.std()
    )
    logit_spread = max(predictions.logit[focal].std(), _LEAST_LOGIT_SPREAD)
    return Scale(float(spread), float(propensity_weight * spread / logit_spread), *variances)


def gamma_rule(scale: Scale, settings: Settings, for_new_units: bool = False) -> GammaRule:
    fixed = settings.gamma or (settings.relative_gamma or np.nan) * scale.spread
    variances = scale.control_variance, scale.treated_variance
    if not settings.adjust:
        return GammaRule(fixed, *variances, scale.spread, 1.0, _SPREAD_SHARE)
    unexplained = sum(variances) / (sum(variances) + 2 * scale.spread**2)
    doubt = min(1.0, unexplained / _WELL_PREDICTED) * (_DOUBT_OF_NEW_UNITS if for_new_units else 1)
    shares = doubt * _SHIFT_LEFT_BY_CORRECTION, doubt * _SPREAD_SHARE
    return GammaRule(fixed, *variances, scale.spread, *shares)


def study_index(study: Study) -> RankIndex:
    return make_index(study.x, np.array([c.kind == "category" for c in study.covariates]))


def scaled_points(predictions: Predictions, scale: Scale) -> np.ndarray:
    return np.column_stack([predictions.f0, predictions.f1, scale.logit_factor * predictions.logit])


def study_problem(
    study: Study, index: RankIndex, predictions: Predictions, scale: Scale, settings: Settings
) -> Problem:
    points = scaled_points(predictions, scale)
    limits = settings.min_matches, max_widths(study, settings), settings.max_conditions
    return make_problem(index, points, study.t, *limits, _noisiness(study, predictions))


def _noisiness(study: Study, predictions: Predictions) -> np.ndarray:
    """The mean squared residual of rows with a like prediction, as a multiple of the arm's."""
    squares, out = predictions.residuals(study.t, study.outcome) ** 2, np.ones(len(study))
    predicted = predictions.under(study.t)
    for arm in (study.t, ~study.t):
        if mean := squares[arm].mean():
            # By distinct prediction, so that the order of tied rows does not matter.
            _, place, counts = np.unique(predicted[arm], return_inverse=True, return_counts=True)
            rows_to = np.append(0, np.cumsum(counts))
            sum_to = np.append(0, np.cumsum(np.bincount(place, squares[arm] / mean)))
            reach = max(_FEWEST_EITHER_SIDE, np.sqrt(arm.sum()))
            ends = np.clip([rows_to[:-1] - reach, rows_to[1:] + reach], 0, arm.sum())
            below, above = np.interp(ends, rows_to, sum_to)
            local = (above - below + _ROWS_OF_THE_ARM) / (ends[1] - ends[0] + _ROWS_OF_THE_ARM)
            out[arm] = local[place]
    return out


def max_widths(study: Study, settings: Settings) -> np.ndarray:
    """Per covariate: infinity for no limit, and 0 for an exact match."""
    widths = np.full(len(study.covariates), np.inf)
    limits = [("max_width", *limit) for limit in (settings.max_width or {}).items()]
    for setting, name, width in limits + [("exact_on", name, 0.0) for name in settings.exact_on]:
        if name not in study.names:
            raise InputError(
                f'`{setting}` names "{name}", which is not one of the covariates. '
                f"Add it to them, or take it out of `{setting}`."
            )
        kind = study.covariate(name).kind
        if kind == "category" and setting == "max_width":
            raise InputError(
                f'"{name}" is a category, so it has no width. Take it out of `max_width`, and use '
                "`exact_on` for it."
            )
        widths[study.names.index(name)] = width * (MICROSECONDS_PER_DAY if kind == "date" else 1)
    return widths
