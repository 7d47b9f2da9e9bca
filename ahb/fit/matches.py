"""From boxes to the matchings of the steps that follow them."""

from dataclasses import asdict, replace

import numpy as np

from ahb.boxes.box_set import BoxSet
from ahb.boxes.closest import Metric
from ahb.boxes.problem import Problem
from ahb.matching.closest import ClosestMatching, find_closest
from ahb.matching.likeness import likeness
from ahb.models.models import Predictions
from ahb.study.cells import cell_means, cell_numbers
from ahb.study.study import Study


def shared_in_cells(study: Study, predictions: Predictions, outcomes_too: bool) -> Predictions:
    """Identical rows' predictions differ only by their folds' noise, so they share their mean.

    An exact match then needs no adjustment.
    """
    cells = cell_numbers(study.x)
    shared = {name: cell_means(f, cells)[cells] for name, f in asdict(predictions).items()}
    return Predictions(**shared) if outcomes_too else replace(predictions, logit=shared["logit"])


def arm_metric(study: Study, problem: Problem, spread: float, arm: bool) -> Metric:
    """Likeness, as seen from the units of one arm."""
    cells = cell_numbers(study.x)
    points = cell_means(problem.points, cells)[cells]  # supplied predictions may differ in a cell
    return likeness(study, np.flatnonzero(study.t == arm), problem.importance, points, spread)


def closest_matching(
    study: Study, problem: Problem, spread: float, boxes: BoxSet, n_matches: int
) -> ClosestMatching:
    """Before balancing."""
    arms = np.unique(study.t[boxes.found.rows]).tolist()
    metrics = {arm: arm_metric(study, problem, spread, arm) for arm in arms}
    return find_closest(study, boxes, metrics, n_matches)
