"""`fast` for many units, at a given gamma or at the one that each unit's error favours."""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import copy, count_common, intersect, list_common
from ahb.boxes.compiler import allocating, helper, kernel
from ahb.boxes.fast import CLOSEST_USED, SPARE_MATCHES, search
from ahb.boxes.index import is_new, rows_inside
from ahb.boxes.moves import Scratch, make_scratch
from ahb.boxes.neighbours import closest, partition
from ahb.boxes.polish import polish
from ahb.boxes.problem import Problem, limit_box

# The ladder of gammas to try: each rung's gamma reaches this many units of the other arm.
FIRST_RUNG = 1200
RUNGS = (FIRST_RUNG, 3600, 10_800, 32_400, 97_200, 291_600, 400, 135, 45, 15, 5)
LARGEST_SHARE = 0.6
# In a large table a box may hold few of the units that its gamma reaches, so larger gammas are
# tried first. Large boxes are slow, so that stops once the noise is that of this many rows an arm.
ENOUGH_ROWS = 30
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


class Solved(NamedTuple):
    """One entry per unit. An infinite objective means that the unit has no box."""

    boxes: np.ndarray
    gamma: np.ndarray
    objective: np.ndarray
    bound: np.ndarray  # no box does better; infinite where none can exist

    def take(self, which: np.ndarray | slice) -> "Solved":
        return Solved(*(array[which] for array in self))

    def put(self, which: np.ndarray, part: "Solved") -> None:
        for array, newer in zip(self, part, strict=True):
            array[which] = newer


def solve_fast(problem: Problem, focal: np.ndarray, rule: GammaRule) -> Solved:
    count = len(focal)
    out = Solved(
        boxes=np.zeros((count, problem.index.switch_start[-1]), np.int32),
        gamma=np.full(count, np.nan),
        objective=np.full(count, np.inf),
        bound=np.full(count, np.inf),
    )
    _solve_each(problem, make_scratch(problem), focal.astype(np.int64), rule, False, out)
    return out


def solve_from(problem: Problem, focal: np.ndarray, start: Solved, rule: GammaRule) -> Solved:
    """The local search from the feasible boxes in `start`, at their own gammas."""
    out = Solved(*(array.copy() for array in start))
    _solve_each(problem, make_scratch(problem), focal.astype(np.int64), rule, True, out)
    return out


@kernel
def _solve_each(
    problem: Problem, work: Scratch, focal: np.ndarray, rule: GammaRule, started: bool, out: Solved
) -> None:
    box = np.empty(out.boxes.shape[1], np.int32)
    low_noise = (rule.control_variance + rule.treated_variance) / ENOUGH_ROWS
    for u, unit in enumerate(focal):
        limit_box(problem, unit, box)
        rows_inside(problem.index, box, work.condition, work.allowed)
        intersect(work.allowed, problem.arms[1 - problem.t[unit]], work.candidates)
        available = count_common(work.candidates, work.candidates)
        if available < problem.min_matches:
            continue
        nearest = _nearest(problem, work, unit, available)
        top = max(problem.min_matches, int(LARGEST_SHARE * available))
        if started:
            copy(out.boxes[u], box)
        least_error, gamma, climbing, noise_below = np.inf, 0.0, False, 0.0
        for rung in RUNGS:
            if rung > FIRST_RUNG and (rung > top or not climbing):
                continue
            if rung < FIRST_RUNG and noise_below >= least_error:
                break
            k, previous = min(max(rung, problem.min_matches), top), gamma
            gamma = out.gamma[u] if started else rule.fixed
            if np.isnan(gamma):
                gamma = _gamma_reaching(problem, work, unit, k, available, rule.scale)
            if gamma == previous:
                continue
            warm = started or least_error < np.inf
            value, bound = search(problem, work, unit, gamma, nearest, warm, box)
            if value == np.inf:
                out.gamma[u], out.bound[u] = gamma, bound
                continue
            error, noise = _estimated_error(problem, work, unit, box, rule)
            if error < least_error:
                least_error = error
                copy(box, out.boxes[u])
                out.gamma[u], out.objective[u], out.bound[u] = gamma, value, bound
            climbing = noise > max(error / 2, low_noise)
            if rung <= FIRST_RUNG:
                noise_below = noise  # lower rungs hold fewer rows, so seldom less
        # Polishing knows only one arm's least number, and a new unit needs both.
        if least_error < np.inf and not is_new(problem.index, unit):
            out.objective[u] = polish(
                problem, work, unit, out.gamma[u], nearest, out.objective[u], out.boxes[u]
            )


@allocating
def _nearest(problem: Problem, work: Scratch, unit: int, available: int) -> np.ndarray:
    """The closest rows of the other arm, led by the `min_matches` closest and the spare ones."""
    k = min(available, max(CLOSEST_USED, problem.min_matches + SPARE_MATCHES))
    closest(problem.neighbours, unit, k, work.candidates, work.rows, work.distances)
    few = min(k, problem.min_matches + SPARE_MATCHES)
    partition(work.rows, work.distances, k, few)
    partition(work.rows, work.distances, few, problem.min_matches)
    return work.rows[:k].copy()


@helper
def _gamma_reaching(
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
def _estimated_error(
    problem: Problem, work: Scratch, unit: int, box: np.ndarray, rule: GammaRule
) -> tuple[float, float]:
    """The squared error to expect from a box, and its part from noise. No outcome enters."""
    points = problem.points
    rows_inside(problem.index, box, work.condition, work.inside)
    error, noise = 0.0, 0.0
    for arm in range(2):
        count = list_common(work.inside, problem.arms[arm], work.rows)
        if count < problem.min_matches and is_new(problem.index, unit):
            return _LAST_RESORT, _LAST_RESORT
        shift, squares, logit_shift, noisiness = 0.0, 0.0, 0.0, 0.0
        for row in work.rows[:count]:
            difference = points[row, arm] - points[unit, arm]
            shift, squares = shift + difference, squares + difference**2
            logit_shift += points[row, 2] - points[unit, 2]
            noisiness += problem.noisiness[row]
        error += rule.spread_share * squares / count
        error += rule.shift_share * (shift / count) ** 2
        noise += (rule.treated_variance if arm else rule.control_variance) * noisiness / count**2
        if arm != problem.t[unit]:
            error += rule.shift_share * (logit_shift / count) ** 2
    return error + noise, noise
