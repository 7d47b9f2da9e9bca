"""From a table, its roles and the settings to a fit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.boxes.solve import Progress, check_solver, solve_boxes
from ahb.effects.average import average_effects
from ahb.errors import InputError
from ahb.fit.cautions import data_cautions, match_cautions
from ahb.fit.distance import gamma_rule, max_widths, measure_scale, study_grid, study_problem
from ahb.fit.fit import Fit, Provenance
from ahb.fit.sources import in_table_order, outcome_source, split_training
from ahb.fit.unit import outside_overlap, unit_table
from ahb.models.predict import FEWEST_TO_TRAIN, Predictions, predict
from ahb.settings import Settings
from ahb.tables.checks import check_study
from ahb.tables.encoding import build_study, label_table
from ahb.tables.study import Roles, Study

STAGES = (
    "Checking the data",
    "Fitting the models",
    "Finding boxes",
    "Proving boxes optimal",
    "Averaging",
)
FOCAL_NOUNS = {"ATT": "treated", "ATC": "controls", "ATE": "units"}
_FEWEST_FOR_A_VARIANCE = 2
_LIBRARIES = ("ahb", "numpy", "pandas", "scipy", "scikit-learn", "numba")


def check_inputs(table: pd.DataFrame, roles: Roles, settings: Settings) -> Study:
    """Make every refusal of a plain run that needs no fitting, and return the whole study."""
    study = build_study(label_table(table, roles.id_column), roles)
    _check(*split_training(study, None, settings), settings, FEWEST_TO_TRAIN)
    return study


def run_match(
    table: pd.DataFrame,
    roles: Roles,
    settings: Settings,
    *,
    model: Any = None,
    training: pd.DataFrame | None = None,
    predictions: Sequence[Any] | None = None,
    progress: Progress = lambda stage, share: None,
) -> Fit:
    """`progress` hears of each of the `STAGES` in turn. An exception from it stops the run."""
    started = time.perf_counter()
    progress("Checking the data", 0)
    predictions = in_table_order(table, predictions)
    table = label_table(table, roles.id_column)
    whole = build_study(table, roles)
    study, training_study = split_training(whole, training, settings)
    outcomes, model_name = outcome_source(table, study, model, predictions, training, settings)
    fewest = FEWEST_TO_TRAIN if predictions is None else _FEWEST_FOR_A_VARIANCE
    _check(study, training_study, settings, fewest)

    # With one BLAS thread, the number of cores changes no digit of the result.
    with threadpool_limits(1, "blas"):
        report = partial(progress, "Fitting the models")
        report(0)
        predicted = predict(study, training_study, outcomes, settings.seed, settings.n_jobs, report)
        fit = match_predicted(table, study, predicted, settings, progress)
    progress("Averaging", 1)
    how = (
        "holdout" if settings.holdout else "cross-fitted" if training is None else "separate table"
    )
    provenance = Provenance(
        outcome_model=model_name,
        training=how,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=time.perf_counter() - started,
        versions={library: version(library) for library in _LIBRARIES},
    )
    return replace(fit, warnings=(*data_cautions(whole), *fit.warnings), provenance=provenance)


def match_predicted(
    table: pd.DataFrame,
    study: Study,
    predicted: Predictions,
    settings: Settings,
    progress: Progress = lambda stage, share: None,
) -> Fit:
    """The stages after the models, for a study that has passed its checks."""
    in_arm = {"ATT": study.t, "ATC": ~study.t, "ATE": np.ones_like(study.t)}[settings.estimand]
    trimmed = in_arm & outside_overlap(study, predicted) & settings.trim
    wanted = np.flatnonzero(in_arm & ~trimmed)
    _need_units(len(wanted), in_arm, settings, "lie within the overlap. Turn trimming off.")

    progress("Finding boxes", 0)
    scale = measure_scale(study, predicted, wanted, settings.propensity_weight)
    grid = study_grid(study)
    problem = study_problem(study, grid, predicted, scale, settings)
    solved = solve_boxes(problem, wanted, gamma_rule(scale, settings), settings, progress)
    matched = np.isfinite(solved.objective)
    focal, solved = wanted[matched], solved.take(matched)
    way_out = "Loosen exact_on or max_width, or lower min_matches."
    _need_units(len(focal), in_arm, settings, f"have a box within the limits. {way_out}")

    progress("Averaging", 0)
    estimand = settings.estimand
    if len(focal) < in_arm.sum():
        estimand = f"effect among {len(focal):,} of {in_arm.sum():,} {FOCAL_NOUNS[estimand]}"
    units = unit_table(study, predicted, grid, focal, solved, settings.adjust)
    averages = average_effects(study, predicted, grid, focal, solved.boxes, estimand)
    return Fit(
        table=table,
        study=study,
        settings=settings,
        predictions=predicted,
        scale=scale,
        units=units,
        boxes=solved.boxes,
        averages=averages,
        trimmed=np.flatnonzero(trimmed),
        unmatched=wanted[~matched],
        warnings=tuple(match_cautions(study, units, averages, settings)),
        provenance=Provenance("supplied", "cross-fitted", created="", seconds=0.0, versions={}),
    )


def _check(study: Study, training: Study | None, settings: Settings, fewest: int) -> None:
    if training is not None:
        treated, controls = training.t.sum(), (~training.t).sum()
        if min(treated, controls) < FEWEST_TO_TRAIN:
            raise InputError(
                f"The models would be trained on {treated:,} treated and {controls:,} controls, "
                f"and need {FEWEST_TO_TRAIN} of each. Train on more rows, or use cross-fitting."
            )
        fewest = _FEWEST_FOR_A_VARIANCE
    check_study(study, fewest_per_arm=fewest)
    for estimand, noun, count in (
        ("ATC", "controls", (~study.t).sum()),
        ("ATT", "treated", study.t.sum()),
    ):
        if settings.estimand != estimand and count < settings.min_matches:
            raise InputError(
                f"Each box needs {settings.min_matches:,} {noun} (min_matches), and there are "
                f"only {count:,}. Lower min_matches."
            )
    max_widths(study, settings)
    check_solver(settings)


def _need_units(count: int, in_arm: np.ndarray, settings: Settings, problem: str) -> None:
    if count < _FEWEST_FOR_A_VARIANCE:
        noun = FOCAL_NOUNS[settings.estimand]
        raise InputError(
            f"No effect can be estimated: {count} of {in_arm.sum():,} {noun} {problem}"
        )
