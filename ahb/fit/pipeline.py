"""From a table, its roles and the settings to a fit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from ahb.boxes.box_set import BoxSet
from ahb.boxes.ready import COMPILING, compile_solvers
from ahb.boxes.solve import solve_boxes
from ahb.effects.average import UNMATCHED, difference_in_means, weighted_estimate
from ahb.effects.censoring import weighted_for_censoring
from ahb.effects.estimate import Estimate
from ahb.effects.units import outside_overlap, unit_differences, unit_effects
from ahb.errors import InputError
from ahb.findings import Finding
from ahb.fit.distance import gamma_rule, measure_scale, study_index, study_problem
from ahb.fit.findings import data_findings, match_findings
from ahb.fit.fit import Fit, Provenance, Training
from ahb.fit.preparation import Prepared, prepare_study, without_incomplete
from ahb.fit.refusals import FEWEST_FOR_A_VARIANCE, check_run
from ahb.fit.sources import in_table_order, outcome_source, split_training
from ahb.frozen import FrozenDict
from ahb.matching.balancing import balancing
from ahb.matching.closest import ClosestMatching, find_closest
from ahb.matching.in_boxes import BoxMatching
from ahb.matching.matching import Matching
from ahb.models.fitting import FEWEST_TO_TRAIN, fit_models
from ahb.models.models import Models, Predictions
from ahb.progress import Progress, silent
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.study.encoding import whole_study
from ahb.study.labels import study_labels
from ahb.study.study import Study
from ahb.study.ties import with_ties_settled
from ahb.tables.labels import column_labels, with_labels
from ahb.tables.names import under_ids
from ahb.tables.reading.record import with_training

STAGES = (
    "Checking the data",
    "Fitting the models",
    "Finding boxes",
    "Proving boxes optimal",
    "Averaging",
)
_LIBRARIES = ("ahb", "numpy", "pandas", "scipy", "scikit-learn", "numba")
_version = cache(version)


class Origin(NamedTuple):
    """What the stages up to the models pass on, beside the predictions."""

    outcome_model: str
    started: float  # by `time.perf_counter`
    separate_training: bool = False
    models: Models | None = None
    findings: Sequence[Finding] = ()


def check_inputs(table: pd.DataFrame, roles: Roles, settings: Settings) -> Prepared:
    """Make every refusal of a plain run that needs no fitting."""
    prepared = prepare_study(*_named(table, roles), settings)
    check_run(*split_training(prepared.study, None, settings), settings, FEWEST_TO_TRAIN)
    return prepared


def run_match(
    table: pd.DataFrame,
    roles: Roles,
    settings: Settings,
    *,
    model: Any = None,
    training: pd.DataFrame | None = None,
    predictions: Sequence[Any] | None = None,
    progress: Progress = silent,
) -> Fit:
    """`progress` hears of each of the `STAGES` in turn, and of `COMPILING` where that is needed.

    An exception from it stops the run.
    """
    started = time.perf_counter()
    progress("Checking the data", 0)
    predictions = in_table_order(table, predictions)
    table, roles = _named(with_training(table, training), roles)
    whole, decisions = prepare_study(table, roles, settings)
    whole = with_ties_settled(whole, table) if settings.holdout else whole
    study, training_study = split_training(whole, training, settings)
    outcomes, model_name = outcome_source(table, study, model, predictions, training, settings)
    fewest = FEWEST_TO_TRAIN if predictions is None else FEWEST_FOR_A_VARIANCE
    check_run(study, training_study, settings, fewest)
    compile_solvers(partial(progress, COMPILING, 0))

    # With one BLAS thread, the number of cores changes no digit of the result.
    with threadpool_limits(1, "blas"):
        report = partial(progress, "Fitting the models")
        report(0)
        study, training_study = both_weighted_for_censoring(study, training_study)
        models, predicted = fit_models(
            study, training_study, outcomes, settings.seed, settings.n_jobs, report
        )
        predicted = predicted.shared_in_cells(study.x, outcomes_too=predictions is None)
        findings = [*data_findings(whole), *decisions]
        origin = Origin(model_name, started, training is not None, models, findings)
        with parallel_config(n_jobs=settings.n_jobs):  # not earlier: a user's model would heed it
            fit = match_predicted(table, study, predicted, settings, origin, progress)
    progress("Averaging", 1)
    return fit


def match_predicted(
    table: pd.DataFrame,
    study: Study,
    predictions: Predictions,
    settings: Settings,
    origin: Origin,
    progress: Progress = silent,
) -> Fit:
    """The stages after the models, for a study that has passed its checks."""
    t, outcome, estimand = study.t, study.outcome, study.estimand
    wanted = estimand.is_focal(t)

    def require_units(count: int, fault: str) -> None:
        if count < FEWEST_FOR_A_VARIANCE:
            share = f"{count} of {wanted.sum():,} {estimand.noun}"
            raise InputError(f"No effect can be estimated: {share} {fault}")

    focal = np.flatnonzero(wanted & ~(outside_overlap(t, predictions.logit) & settings.trim))
    require_units(len(focal), "lie within the overlap. Turn `trim` off.")

    progress("Finding boxes", 0)
    scale = measure_scale(study, predictions, focal, settings.propensity_weight)
    problem = study_problem(study, study_index(study), predictions, scale, settings)
    boxes = solve_boxes(problem, focal, gamma_rule(scale, settings), settings, progress)
    way_out = "Loosen `exact_on` or `max_width`, or lower `min_matches`."
    if undecided := boxes.undecided.sum():
        way_out = f"Another {undecided:,} are undecided: raise `max_nodes`. {way_out}"
    require_units(len(boxes.found), f"have a box within the limits. {way_out}")

    progress("Averaging", 0)
    in_boxes = BoxMatching.of(study, boxes)
    closest = find_closest(study, boxes, problem.importance, settings.n_matches)
    balanced = closest.balanced(balancing(study, predictions))
    label = estimand.label(len(boxes.found), study.wanted)
    steps = {
        "unmatched": difference_in_means(t, outcome).effect(UNMATCHED),
        "boxes": weighted_estimate(in_boxes, outcome, predictions, False).effect(label),
        "matches": weighted_estimate(closest, outcome, predictions, False).effect(label),
        "balanced": weighted_estimate(balanced, outcome, predictions, True).effect(label),
    }
    reported = balanced if settings.adjust else in_boxes
    units = unit_effects(boxes.found, t, outcome, predictions, settings.adjust).join(
        unit_differences(reported, outcome, predictions, settings.adjust)
    )
    findings = match_findings(study, predictions.logit, reported, settings.adjust)
    return Fit(
        table=table,
        study=study,
        settings=settings,
        predictions=predictions,
        models=origin.models,
        scale=scale,
        in_boxes=in_boxes,
        closest=closest,
        balanced=balanced,
        steps=FrozenDict(steps),
        units=units,
        findings=(*origin.findings, *findings),
        provenance=_provenance(origin, settings),
    )


def estimate_with(
    fit: Fit, boxes: BoxSet, study: Study, predictions: Predictions
) -> tuple[Matching, Estimate]:
    """The fit's headline as it would be with other boxes, which may be on a part of its study."""
    settings = fit.settings
    matching: BoxMatching | ClosestMatching
    if settings.adjust and fit.has_matches:
        problem = study_problem(study, boxes.index, predictions, fit.scale, settings)
        matching = find_closest(study, boxes, problem.importance, settings.n_matches)
    else:
        matching = BoxMatching.of(study, boxes)
    if settings.adjust:
        matching = matching.balanced(balancing(study, predictions))
    return matching, weighted_estimate(matching, study.outcome, predictions, settings.adjust)


def estimate_among(fit: Fit, rows: np.ndarray) -> tuple[Matching, Estimate]:
    """For some of the focal units: the mean of their own differences."""
    if not isinstance(fit.matching, ClosestMatching):
        return estimate_with(fit, fit.boxes.of(rows), fit.study, fit.predictions)
    matching = fit.matching.among(rows)
    return matching, weighted_estimate(matching, fit.outcome, fit.predictions, True)


def with_held_out(fit: Fit) -> Study:
    """The fit's study, and the rows that only trained its models."""
    if not fit.settings.holdout:
        return fit.study
    return without_incomplete(whole_study(fit.study, fit.table), fit.settings).study


def both_weighted_for_censoring(study: Study, training: Study | None) -> tuple[Study, Study | None]:
    if training is not None:
        training = weighted_for_censoring(training)
    return weighted_for_censoring(study), training


def _named(table: pd.DataFrame, roles: Roles) -> tuple[pd.DataFrame, Roles]:
    """The table under its units' IDs, and the roles with all of the study's labels."""
    # The table's own labels are checked against its index, which the IDs replace.
    labels = column_labels(table, in_headline=(roles.treatment, roles.outcome))
    table = with_labels(under_ids(table, roles.id_column), labels)
    return table, replace(roles, labels=study_labels(table, roles))


def _provenance(origin: Origin, settings: Settings) -> Provenance:
    training: Training = "separate table" if origin.separate_training else "cross-fitted"
    return Provenance(
        outcome_model=origin.outcome_model,
        training="holdout" if settings.holdout else training,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=time.perf_counter() - origin.started,
        versions={library: _version(library) for library in _LIBRARIES},
    )
