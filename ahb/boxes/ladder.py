"""`fast` for many units, at a given gamma or at the one that each unit's error favours.

A unit comes down a ladder of gammas, and its box shrinks. It starts on the smallest sample of the
rows, and moves to a larger one when its box holds too few of them.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import copy, count_common, intersect, list_common
from ahb.boxes.compiler import helper, inlined, kernel
from ahb.boxes.fast import find_rewarding, search
from ahb.boxes.gamma import GammaRule, estimated_error, gamma_reaching
from ahb.boxes.index import is_new, rows_inside
from ahb.boxes.moves import Scratch, descend, make_scratch
from ahb.boxes.neighbours import all_rewards
from ahb.boxes.polish import polish
from ahb.boxes.problem import ROUNDING, Problem, limit_box, objective
from ahb.boxes.references import by_reference

# Each rung's gamma reaches this many units of the other arm, and at most this share of it.
RUNGS = (291_600, 97_200, 32_400, 10_800, 3600, 1200, 400, 135, 45, 15, 5)
LARGEST_SHARE = 0.6
# Large groups are slow to average. So down to this rung, a smaller box wins over those above it
# while its noise is no more than that of this many rows an arm.
_HIGH_RUNG = 1200
ENOUGH_ROWS = 100
_CLOSEST_HIGH_RUNGS = 1.5  # as a ratio; the share above may bring one too near the next
# The next rung's box is expected to be as many times smaller as this one is, within these limits.
_LEAST_SHRINKING, _MOST_SHRINKING = 3.0, 8.0
_FAR_ABOVE = 0.01  # with this share of noise in its error, it is expected to shrink most
_RISING = 1.1  # an error this many times the least ends the descent
# A sample can place a box that holds this many of its rows, and this many of each arm.
_FEWEST_ROWS, _FEWEST_OF_AN_ARM = 60, 8
# Other starts and polishing pay only for few rewarding rows, and any finish only for not many.
_FEW_REWARDS, _MANY_REWARDS = 250, 1000
_LARGE_TABLE = 20_000
_YES = np.True_  # numba compiles a function afresh for each literal argument
_BOTTOM, _FINISHED = len(RUNGS), len(RUNGS) + 1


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


class _Descent(NamedTuple):
    """How far each unit has come."""

    rung: np.ndarray  # the next to try; after them come `_BOTTOM` and `_FINISHED`
    last: np.ndarray  # the box of the rung before
    noise: np.ndarray  # its part of the error
    best: np.ndarray  # the box with the least error so far
    gamma: np.ndarray
    error: np.ndarray


def solve_fast(problem: Problem, focal: np.ndarray, rule: GammaRule) -> Solved:
    count, index = len(focal), problem.index
    first = np.full(count, 0 if np.isnan(rule.fixed) else _BOTTOM - 1)
    last, best = np.zeros((2, count, index.switch_start[-1]), np.int32)
    noise, error = np.full((2, count), np.inf)
    descent = _Descent(first, last, noise, best, np.full(count, np.nan), error)
    for sample in problem.samples:
        if not len(going := np.flatnonzero(descent.rung < _FINISHED)):
            break
        part = _Descent(*(array[going] for array in descent))
        for boxes in (part.last, part.best):
            boxes[:] = sample.from_table(index, boxes)
        units = len(sample.problem.t) + np.arange(len(going))
        _solve(sample.around(problem, focal[going]), units, rule, sample.share, part)
        for boxes in (part.last, part.best):
            boxes[:] = sample.to_table(index, boxes)
        for array, newer in zip(descent, part, strict=True):
            array[going] = newer
    return _solve(problem, focal, rule, 1.0, descent)


def solve_from(problem: Problem, focal: np.ndarray, start: Solved, rule: GammaRule) -> Solved:
    """The local search from the feasible boxes in `start`, at their own gammas."""
    boxes, errors = start.boxes.copy(), np.zeros(len(focal))
    rungs = np.full(len(focal), _BOTTOM)
    return _solve(
        problem, focal, rule, 1.0, _Descent(rungs, boxes, errors, boxes, start.gamma.copy(), errors)
    )


def _solve(
    problem: Problem, focal: np.ndarray, rule: GammaRule, share: float, descent: _Descent
) -> Solved:
    out = Solved(descent.best, descent.gamma, *np.full((2, len(focal)), np.inf))
    _solve_each(problem, make_scratch(problem), focal.astype(np.int64), rule, share, descent, out)
    return out


@kernel
def _solve_each(
    problem: Problem,
    work: Scratch,
    focal: np.ndarray,
    rule: GammaRule,
    share: float,
    descent: _Descent,
    out: Solved,
) -> None:
    """The problem has this `share` of the rows. Objectives and bounds come only from them all."""
    problem, work = by_reference(problem), by_reference(work)
    for u, unit in enumerate(focal):
        limit_box(problem, unit, work.start)
        rows_inside(problem.index, work.start, work.condition, work.allowed)
        intersect(work.allowed, problem.arms[1 - problem.t[unit]], work.candidates)
        if count_common(work.candidates, work.candidates) < problem.min_matches:
            continue
        if descent.rung[u] < _BOTTOM:
            out.bound[u] = _come_down(problem, work, unit, rule, share, descent, u)
        if descent.rung[u] < _BOTTOM or descent.error[u] == np.inf:
            continue
        was_placed, descent.rung[u] = descent.rung[u] == _FINISHED, _FINISHED
        if share < 1:
            continue
        gamma, box = descent.gamma[u], descent.best[u]
        if was_placed and problem.index.by_code.shape[1] > _LARGE_TABLE:
            out.bound[u] = all_rewards(problem.neighbours, unit, gamma)  # too many to list
        else:
            out.bound[u] = _finish(problem, work, unit, gamma, box)
        rows_inside(problem.index, box, work.condition, work.inside)
        count = list_common(work.inside, work.inside, work.rows)
        out.objective[u] = objective(problem.points, unit, gamma, work.rows[:count])


@inlined
def _come_down(
    problem: Problem,
    work: Scratch,
    unit: int,
    rule: GammaRule,
    share: float,
    descent: _Descent,
    u: int,
) -> float:
    """As far as these rows allow. Returns the bound at the last gamma."""
    available = count_common(work.candidates, work.candidates)
    top = max(problem.min_matches, int(LARGEST_SHARE * available / share))
    low_noise = (rule.control_variance + rule.treated_variance) / ENOUGH_ROWS
    box, gamma, bound = descent.last[u], 0.0, np.inf
    for r in range(descent.rung[u], _BOTTOM):
        descent.rung[u] = r
        apart = _CLOSEST_HIGH_RUNGS if RUNGS[r] > _HIGH_RUNG else 1.0
        if r + 1 < _BOTTOM and apart * RUNGS[r + 1] >= top:
            continue
        k, previous = int(share * min(max(RUNGS[r], problem.min_matches), top)), gamma
        gamma = rule.fixed
        if np.isnan(gamma):
            gamma = gamma_reaching(problem, work, unit, max(k, 1), available, rule.scale)
        if gamma == previous:
            continue
        rewarding, bound = find_rewarding(problem, work, unit, gamma)
        if share < 1 and len(rewarding) < _FEWEST_ROWS:
            return bound
        warm = descent.error[u] < np.inf
        # A new unit's box is not searched again, since only its error shows that it has both arms.
        thorough = share == 1 and len(rewarding) <= _FEW_REWARDS and is_new(problem.index, unit)
        value = search(problem, work, unit, gamma, rewarding, warm, thorough, box)
        rows_inside(problem.index, box, work.condition, work.inside)
        if value == np.inf:
            if share < 1:
                return bound
            descent.gamma[u] = gamma
            continue
        error, noise = estimated_error(problem, work, unit, share, rule)
        if share < 1 and _is_thin(problem, work, 1.0):
            if noise > descent.error[u]:  # more rows would hardly make it the best
                break
            return bound
        if error < descent.error[u] or (RUNGS[r] >= _HIGH_RUNG and noise <= low_noise):
            copy(box, descent.best[u])
            descent.gamma[u], descent.error[u] = gamma, error
        shrinking, descent.noise[u] = _shrinking(descent.noise[u], noise, error), noise
        may_be_quiet = RUNGS[r] > _HIGH_RUNG and shrinking * noise <= low_noise
        if not (may_be_quiet or _may_gain(descent.error[u], error, noise, shrinking, thorough)):
            break
        if share < 1 and r + 1 < _BOTTOM and _is_thin(problem, work, shrinking):
            descent.rung[u] = r + 1
            return bound
    descent.rung[u] = _BOTTOM
    return bound


@inlined
def _finish(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> float:
    """Search on all rows, the harder the smaller the box. Returns the bound."""
    rewarding, bound = find_rewarding(problem, work, unit, gamma)
    if is_new(problem.index, unit) or len(rewarding) > _MANY_REWARDS:
        return bound
    if len(rewarding) > _FEW_REWARDS:
        descend(problem, work, unit, gamma, box, 0.0)
        return bound
    value = search(problem, work, unit, gamma, rewarding, _YES, _YES, box)
    if value > bound + ROUNDING * gamma:
        polish(problem, work, unit, gamma, rewarding, value, box)
    return bound


@helper
def _shrinking(noise_before: float, noise: float, error: float) -> float:
    """How many times smaller the next rung's box is expected to be."""
    if noise < _FAR_ABOVE * error:
        return _MOST_SHRINKING
    return max(_LEAST_SHRINKING, min(_MOST_SHRINKING, noise / noise_before))


@helper
def _may_gain(least: float, error: float, noise: float, shrinking: float, thorough: bool) -> bool:
    """Whether the next rung's error may be under the `least` so far."""
    if thorough:  # among a few extreme outcomes, a smaller box need not be noisier
        return noise < least
    return shrinking * noise < least and error <= _RISING * least


@helper
def _is_thin(problem: Problem, work: Scratch, shrinking: float) -> bool:
    """Whether the box `work.inside`, so many times smaller, has too few of a sample's rows."""
    size = count_common(work.inside, work.inside)
    matches = count_common(work.inside, work.candidates)
    fewest = max(_FEWEST_OF_AN_ARM, 2 * problem.min_matches)
    return size < shrinking * _FEWEST_ROWS or min(matches, size - matches) < fewest
