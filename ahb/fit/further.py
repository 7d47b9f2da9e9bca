"""The effect on a further outcome, from the matches that a fit already has."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ahb.effects.average import weighted_estimate
from ahb.effects.censoring import weighted_for_censoring
from ahb.effects.estimate import Estimate
from ahb.errors import InputError
from ahb.fit.distance import study_index
from ahb.fit.fit import Fit
from ahb.fit.refusals import FEWEST_FOR_A_VARIANCE
from ahb.matching.balancing import balancing
from ahb.matching.closest import ClosestMatching, arm_cells
from ahb.matching.in_boxes import BoxMatching
from ahb.matching.matching import Matching
from ahb.models.fitting import fit_models
from ahb.models.models import Predictions
from ahb.progress import Progress
from ahb.study.clusters import numbered
from ahb.study.further import Further
from ahb.study.study import Study


class FurtherFit(NamedTuple):
    """All three are on the rows that have the outcome."""

    study: Study
    matching: Matching
    estimate: Estimate


def fit_further(fit: Fit, further: Further, progress: Progress) -> FurtherFit:
    """The outcome gets its own models, since other covariates may bear on it."""
    report = partial(progress, "Fitting the models")
    report(0)
    with threadpool_limits(1, "blas"):
        matching = observed_matching(fit, further)
        study, predictions = _modelled(
            fit, further.study, fit.predictions.logit[further.observed], report
        )
    estimate = weighted_estimate(matching, study.outcome, predictions, fit.settings.adjust)
    return FurtherFit(study, matching, estimate)


def observed_matching(fit: Fit, further: Further) -> Matching:
    """The headline's matching, less the rows that lack the outcome. Nobody new comes in.

    A match that lacks it leaves its weight to the unit's other matches, which are tilted again.
    """
    observed = further.observed
    if observed.all():
        return fit.matching
    study, adjust = fit.study.without(~observed, "missing outcome"), fit.settings.adjust
    matching: ClosestMatching | BoxMatching
    if adjust and fit.closest:
        matching = _closest_among(fit.closest, further, study)
    else:
        t, boxes = fit.study.t, fit.boxes.found
        counts = boxes.sums(observed & t, observed & ~t)
        boxes = boxes.take(observed[boxes.rows] & (counts > 0).all(axis=0))
        _require_units(len(boxes), further)
        matching = BoxMatching.of(study, boxes.among(observed, study_index(study)))
    if not adjust:
        return matching
    return matching.balanced(balancing(study, fit.predictions.take(observed)))


def _closest_among(closest: ClosestMatching, further: Further, study: Study) -> ClosestMatching:
    observed, pairs, cells = further.observed, closest.pairs, arm_cells(study)
    sizes = (np.bincount(closest.cells, closest.sample_weights * on) for on in (observed, True))
    left = np.divide(*sizes)[pairs["cell"]]
    pairs = pairs.assign(weight=pairs["weight"] * left)[observed[pairs["unit"]] & (left > 0)]
    _require_units(pairs["unit"].nunique(), further)
    new_cell = np.zeros(closest.cells.max() + 1, cells.dtype)
    new_cell[closest.cells[observed]] = cells
    # A weight can be too small for a float, and such a match may be the only one left.
    weights = pairs["weight"].clip(lower=np.finfo(float).tiny)
    pairs = pairs.assign(
        unit=(np.cumsum(observed) - 1)[pairs["unit"]],
        cell=new_cell[pairs["cell"]],
        weight=weights / weights.groupby(pairs["unit"]).transform("sum"),
    )
    return ClosestMatching.of_pairs(study.t, study.sample_weights, cells, pairs)


def _require_units(count: int, further: Further) -> None:
    if count < FEWEST_FOR_A_VARIANCE:
        study = further.study
        raise InputError(
            f'No effect on "{study.outcome.name}" can be estimated: {count} of the matched '
            f"{study.estimand.noun} have it, and a match that has it too. Match on it afresh."
        )


def _modelled(
    fit: Fit, study: Study, logit: np.ndarray, report: Callable[[float], None]
) -> tuple[Study, Predictions]:
    """The study weighted for censoring, and its cross-fitted predictions.

    Folds go by position, and rows that tie on the first outcome lie in the table's order. So the
    models see the rows sorted by this outcome.
    """
    outcome, follow_up = study.outcome, study.outcome.follow_up
    followed = (follow_up.events, follow_up.durations) if follow_up else ()
    order = np.lexsort((*followed, outcome.values, arm_cells(study)))
    outcome = outcome.take(order)
    if outcome.clusters is not None:
        outcome = replace(outcome, clusters=numbered(outcome.clusters))
    ordered = weighted_for_censoring(
        replace(study, outcome=outcome, positions=study.positions[order])
    )
    settings, back = fit.settings, np.argsort(order)
    _, predicted = fit_models(ordered, None, None, settings.seed, settings.n_jobs, report, logit)
    predicted = predicted.shared_in_cells(study.x, outcomes_too=True)
    return replace(study, outcome=ordered.outcome.take(back)), predicted
