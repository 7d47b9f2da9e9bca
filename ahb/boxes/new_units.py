"""Boxes around new units, which have covariates and predictions but are not among the rows.

A new unit takes the nearest of the rows' values on each covariate. No row lies in between, so
its box can be drawn out to its own value, and holds the same rows. No new unit bears on another.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial import KDTree

from ahb.boxes.box_set import BoxSet, coded_values
from ahb.boxes.gamma import GammaRule
from ahb.boxes.groups import group_sums
from ahb.boxes.index import RankIndex
from ahb.boxes.ladder import Solved, solve_fast
from ahb.boxes.problem import Problem
from ahb.boxes.solve import as_box_set, distinct_units
from ahb.boxes.workers import start_workers


def with_new_units(problem: Problem, x: np.ndarray, points: np.ndarray, arm: np.ndarray) -> Problem:
    """Some row must have each level in `x`, and each of its gaps.

    The search sees to `min_matches` of the arm other than `arm`, so give the commoner one.
    """
    codes = np.array([_nearest_codes(problem.index, k, values) for k, values in enumerate(x.T)])
    place = problem.neighbours.place[KDTree(problem.points).query(points, p=1)[1]]
    return problem.with_units(codes, points, arm, place)


def solve_new_units(
    problem: Problem, rule: GammaRule, n_jobs: int, report: Callable[[float], None]
) -> BoxSet:
    """By `fast`. Without limits on its widths, each box has `min_matches` of both arms."""
    n = problem.index.by_code.shape[1]
    units = np.arange(n, len(problem.t))
    if not len(units):
        nothing = Solved(np.zeros((0, problem.index.switch_start[-1]), np.int32), *np.zeros((3, 0)))
        return as_box_set(problem, units, units, units, nothing)
    distinct, inverse = distinct_units(problem, units)
    with start_workers(problem, n_jobs, None) as workers:
        solved = workers.solve(solve_fast, distinct, None, rule, report=report)
    arms = np.column_stack([problem.t[:n], 1 - problem.t[:n]]).astype(float)
    short = group_sums(problem.index, solved.boxes, arms).min(axis=1) < problem.min_matches
    if (short := short & np.isfinite(solved.objective)).any():
        mirrored = problem._replace(t=np.append(problem.t[:n], 1 - problem.t[n:]))
        with start_workers(mirrored, n_jobs, None) as workers:
            other = workers.solve(solve_fast, distinct[short], None, rule)
        solved.put(short, _around_both(solved.take(short), other, len(problem.limited)))
    return as_box_set(problem, units, distinct, inverse, solved)


def within_widths(boxes: BoxSet, x: np.ndarray, widths: np.ndarray) -> BoxSet:
    """The boxes cut back, so that drawn out to the units' own values they keep their limits."""
    if np.isinf(widths).all():
        return boxes
    conditions = [boxes.conditions(k) for k in range(len(widths))]
    for k in np.flatnonzero(np.isfinite(widths)):
        if (low := conditions[k].low) is not None and (high := conditions[k].high) is not None:
            low = np.maximum(low, x[:, k] - widths[k])
            high = np.minimum(high, np.minimum(low, x[:, k]) + widths[k])
            conditions[k] = conditions[k]._replace(low=low, high=high)
    solved = boxes.restricted, boxes.gamma, boxes.objective, boxes.gap
    return BoxSet.from_conditions(boxes.index, boxes.rows, conditions, *solved)


def _around_both(first: Solved, second: Solved, p: int) -> Solved:
    """It restricts only what both restrict."""
    boxes = np.maximum(first.boxes, second.boxes)
    boxes[:, :p] = np.minimum(first.boxes, second.boxes)[:, :p]
    return first._replace(boxes=boxes, objective=np.maximum(first.objective, second.objective))


def _nearest_codes(index: RankIndex, k: int, values: np.ndarray) -> np.ndarray:
    ordered, switches = coded_values(index, k)
    if not len(ordered):
        return np.searchsorted(switches, values)  # a gap sorts last
    nearest = np.searchsorted(ordered[:-1] / 2 + ordered[1:] / 2, values)
    return np.where(np.isnan(values), len(ordered), nearest)
