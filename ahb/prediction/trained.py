"""A fit's models, to predict new units with."""

from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ahb.boxes.problem import Problem
from ahb.errors import InputError
from ahb.fit.distance import Scale, measure_scale, study_problem
from ahb.fit.fit import Fit
from ahb.fit.pipeline import both_weighted_for_censoring, with_held_out
from ahb.fit.sources import outcome_source, split_training
from ahb.memo import per_numbers
from ahb.models.fitting import FEWEST_TO_TRAIN, fit_models
from ahb.models.models import Models, Predictions
from ahb.progress import silent
from ahb.study.study import Study

_SAME = 1e-4  # of the outcome's standard deviation; another machine may round otherwise


class Trained(NamedTuple):
    """A correction is the gap between two predictions, so both must be of the same models."""

    models: Models
    predictions: Predictions  # of the study's rows, cross-fitted
    scale: Scale
    problem: Problem
    is_own: bool  # whether these are the predictions that the run matched on


@per_numbers
def trained_models(fit: Fit) -> Trained:
    """A file holds no models, so those of a stored run are fitted again from its table and seed.

    The default stack stands in for supplied predictions and for a model that was not stored.
    """
    if fit.models is not None and fit.models.outcomes is not None:
        return Trained(fit.models, fit.predictions, fit.scale, fit.problem, True)
    settings, (study, training) = fit.settings, _as_trained(fit)
    if min(np.bincount((training or study).t)) < FEWEST_TO_TRAIN:
        raise InputError(
            f"New people need models, and these need {FEWEST_TO_TRAIN} rows of each arm. "
            "Match a larger study."
        )
    outcomes, _ = outcome_source(fit.table, study, None, None, None, settings)
    with threadpool_limits(1, "blas"):
        models, predictions = fit_models(
            study, training, outcomes, settings.seed, settings.n_jobs, partial(silent, "")
        )
    predictions, stored = predictions.shared_in_cells(study.x, True), fit.predictions
    gaps = predictions.f0 - stored.f0, predictions.f1 - stored.f1
    if np.abs(gaps).max() <= _SAME * study.outcome.values.std():
        return Trained(models, stored, fit.scale, fit.problem, True)
    scale = measure_scale(study, predictions, fit.boxes.rows, settings.propensity_weight)
    problem = study_problem(study, fit.boxes.index, predictions, scale, settings)
    return Trained(models, predictions, scale, problem, False)


def _as_trained(fit: Fit) -> tuple[Study, Study | None]:
    if fit.settings.holdout:
        study, training = split_training(with_held_out(fit), None, fit.settings)
        # An earlier release may have held out other rows.
        if np.array_equal(study.x, fit.study.x, equal_nan=True):
            return both_weighted_for_censoring(study, training)
    return fit.study, None
