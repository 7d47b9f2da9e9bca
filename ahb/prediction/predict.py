"""From a table of new units to their boxes, their effects and their closest past cases."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ahb.boxes.box_set import BoxSet
from ahb.boxes.closest import TIED, Metric
from ahb.boxes.new_units import solve_new_units, with_new_units, within_widths
from ahb.effects.units import group_effects
from ahb.fit.distance import gamma_rule, max_widths, scaled_points
from ahb.fit.fit import Fit
from ahb.matching.closest import arm_cells
from ahb.matching.likeness import likeness
from ahb.prediction.encoding import NewUnits, encode_new
from ahb.prediction.support import (
    Doubt,
    add_doubt,
    arm_is_absent,
    covariate_doubts,
    farthest_near,
    largest_error,
)
from ahb.prediction.trained import Trained, trained_models
from ahb.progress import Progress, silent

STAGES = ("Checking the data", "Fitting the models", "Finding boxes", "Finding past cases")
CASES = 5  # of each arm


class Cases(NamedTuple):
    """Units by `CASES`, closest first. Where a box has fewer, the row is -1."""

    rows: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True, eq=False)
class Scored:
    """A new unit is known by its position in the table. Each is in `doubts` or in `units`."""

    x: np.ndarray  # all of them, coded as `Study.x`
    doubts: dict[int, Doubt]
    units: np.ndarray  # the positions of those with a number; the rest follow this order
    boxes: BoxSet
    effects: pd.DataFrame  # see `group_effects`
    cases: dict[bool, Cases]  # by arm, from inside the box
    points: np.ndarray  # the rows', and then those of the units of `boxes.rows`
    own_models: bool  # false if other models stand in for those that the run matched on


def score(
    fit: Fit, table: pd.DataFrame, flag_unknown: bool = False, progress: Progress = silent
) -> Scored:
    """No unit's answer depends on the others in the table."""
    progress("Checking the data", 0)
    new = encode_new(fit, table, flag_unknown)
    progress("Fitting the models", 0)
    trained = trained_models(fit)
    with threadpool_limits(1):  # on a busy computer, more threads only wait for each other
        return _scored(fit, trained, new, progress)


def _scored(fit: Fit, trained: Trained, new: NewUnits, progress: Progress) -> Scored:
    study, settings = fit.study, fit.settings
    doubts = covariate_doubts(study, new)
    predicted, variance = trained.models.predict_with_variance(new.x)
    for arm in (True, False):
        add_doubt(
            doubts, Doubt("arm", arm=arm), np.flatnonzero(arm_is_absent(fit, arm, predicted.logit))
        )
    units = np.flatnonzero(~np.isin(np.arange(len(new.x)), list(doubts)))
    x, own = new.x[units], predicted.take(units)

    progress("Finding boxes", 0)
    problem = with_new_units(trained.problem, x, scaled_points(own, trained.scale), own.logit > 0)
    rule = gamma_rule(trained.scale, settings, for_new_units=True)
    boxes = solve_new_units(problem, rule, settings.n_jobs, partial(progress, "Finding boxes"))
    boxes = within_widths(boxes, x, max_widths(study, settings))

    progress("Finding past cases", 0)
    metric = likeness(study, study.estimand.focal_arms[0], problem.importance, x)
    cases = {arm: _closest(fit, boxes, metric, arm) for arm in (True, False)}
    for arm, counts in zip(cases, boxes.sums(study.t, ~study.t), strict=True):
        far = cases[arm].distances[:, 0] > farthest_near(fit, arm)
        add_doubt(doubts, Doubt("limits", arm=arm), units[counts < settings.min_matches])
        add_doubt(doubts, Doubt("far", arm=arm), units[far])

    kept = ~np.isin(units, list(doubts))
    # Among a few extreme outcomes the models can be far off, and then their folds disagree.
    least_variance = variance[units[kept]] * settings.adjust
    rows = study.t, study.outcome, trained.predictions
    effects = group_effects(
        boxes.take(kept), own.take(kept), *rows, settings.adjust, least_variance
    )
    add_doubt(doubts, Doubt("noisy"), units[kept][effects["se"] > largest_error(fit)])
    effects = effects.set_axis(units[kept]).drop(list(doubts), errors="ignore")
    kept = np.isin(units, effects.index)
    boxes = boxes.take(kept)
    cases = {arm: Cases(*(array[kept] for array in each)) for arm, each in cases.items()}
    progress("Finding past cases", 1)
    return Scored(new.x, doubts, units[kept], boxes, effects, cases, problem.points, trained.is_own)


def _closest(fit: Fit, boxes: BoxSet, metric: Metric, arm: bool) -> Cases:
    """Ties go by lot, because the rows' own order follows their outcomes."""
    study, count = fit.study, len(boxes)
    found = Cases(np.full((count, CASES), -1), np.full((count, CASES), np.inf))
    if not count:
        return found
    lot = pd.Series(np.random.default_rng(fit.settings.seed).permutation(len(study)))
    drawn = (lot.groupby(arm_cells(study)).rank() <= CASES).to_numpy()
    t, copies = np.append(study.t, np.full(count, not arm)), np.append(drawn, np.zeros(count, int))
    box, row, distance = boxes.closest(metric, t, copies, CASES)
    order = np.lexsort((lot.to_numpy()[row], np.round(distance / TIED), box))
    place = np.arange(len(box)) - np.searchsorted(box, box)
    first = place < CASES
    found.rows[box[first], place[first]] = row[order][first]
    found.distances[box[first], place[first]] = distance[order][first]
    return found
