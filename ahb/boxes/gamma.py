"""What gamma is chosen by: the units that it reaches, and the error to expect from its box."""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import list_common
from ahb.boxes.compiler import helper
from ahb.boxes.index import is_new
from ahb.boxes.moves import Scratch
from ahb.boxes.neighbours import closest, partition
from ahb.boxes.problem import Problem

# As shares of the predictions' scale: distances closer than the first are tied, and a gamma that
# reaches every unit lies the second beyond the farthest.
_TIED = 1e-9
_BEYOND_ALL = 0.01
_LAST_RESORT = 1e300  # the error of a new unit's box that has too few of one arm


class GammaRule(NamedTuple):
    fixed: float  # NaN to choose for each unit
    control_variance: float  # of the residuals
    treated_variance: float
    scale: float  # of the predictions
    shift_share: float  # how much of a group's squared offset from its unit counts as error
    spread_share: float  # and how much of its members' squared distances from the unit


@helper
def gamma_reaching(
    problem: Problem, work: Scratch, unit: int, k: int, available: int, scale: float
) -> float:
    """Midway from the k-th closest unit of the other arm to the next distinct distance."""
    distances, look = work.distances, k + 1
    while True:
        look = min(look, available)
        count = closest(problem.neighbours, unit, look, work.candidates, work.rows, distances)
        partition(work.rows, distances, look, k)
        reached, following = distances[k - 1], np.inf
        for i in range(k, count):
            if distances[i] > reached + _TIED * scale:
                following = min(following, distances[i])
        if following < np.inf:
            return (reached + following) / 2
        if count == available:
            return reached + _BEYOND_ALL * scale
        look = 2 * count


@helper
def estimated_error(
    problem: Problem, work: Scratch, unit: int, share: float, rule: GammaRule
) -> tuple[float, float]:
    """The squared error to expect from the box `work.inside`, and its part from noise.

    The problem holds this `share` of the table's rows. No outcome enters.
    """
    points = problem.points
    error, noise = 0.0, 0.0
    for arm in range(2):
        count = list_common(work.inside, problem.arms[arm], work.rows)
        if count < problem.min_matches and share == 1 and is_new(problem.index, unit):
            return _LAST_RESORT, _LAST_RESORT
        variance = rule.treated_variance if arm else rule.control_variance
        if count == 0:  # only in a sample
            noise += share * variance
            continue
        shift, squares, logit_shift, noisiness = 0.0, 0.0, 0.0, 0.0
        for row in work.rows[:count]:
            difference = points[row, arm] - points[unit, arm]
            shift, squares = shift + difference, squares + difference**2
            logit_shift += points[row, 2] - points[unit, 2]
            noisiness += problem.noisiness[row]
        error += rule.spread_share * squares / count
        error += rule.shift_share * (shift / count) ** 2
        noise += share * variance * noisiness / count**2
        if arm != problem.t[unit]:
            error += rule.shift_share * (logit_shift / count) ** 2
    return error + noise, noise
