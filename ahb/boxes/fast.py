"""The `fast` solver at one gamma: a few starting boxes, each improved by local search."""

import numpy as np

from ahb.boxes.bits import copy, count_common, list_common, mark
from ahb.boxes.compiler import allocating, helper
from ahb.boxes.grid import hull, select_all, stretch
from ahb.boxes.moves import Scratch, descend
from ahb.boxes.neighbours import within
from ahb.boxes.problem import Problem, first_at_least, limit_box, too_wide

CLOSEST_USED = 25
# A hull with more rows than this, and mostly costly ones, takes long to search and seldom wins.
_LARGE_HULL = 1000
# With more rewarding rows than this, the hull of a few matches is too small a start to matter.
_MANY_REWARDS = 200


@allocating
def search(
    problem: Problem,
    work: Scratch,
    unit: int,
    gamma: float,
    nearest: np.ndarray,
    warm: bool,
    best: np.ndarray,
) -> tuple[float, float]:
    """Write the best box found to `best`; return its objective and a lower bound.

    `nearest` are the closest rows of the other arm, in order. With `warm`, the box already in
    `best` is one more start. The objective is infinite where no start was feasible.
    """
    rewarding, bound = find_rewarding(problem, work, unit, gamma)
    count = len(rewarding)
    box = best.copy()
    lowest = np.inf
    for start in range(0 if warm else 1, 6):
        if start == 1:
            _grow(problem, work, unit, gamma, box)
        elif start > 1:
            if start < 4 and count > _MANY_REWARDS and lowest < np.inf:
                continue
            if start == 5 and count > _LARGE_HULL and len(problem.t) > 20 * _LARGE_HULL:
                continue
            closest = (problem.min_matches, problem.min_matches + 2, len(nearest), 0)[start - 2]
            _hull_within_limits(problem, unit, nearest[:closest] if closest else rewarding, box)
            select_all(problem.grid, box, work.spare, work.inside)
            size = count_common(work.inside, work.inside)
            if size > _LARGE_HULL + 2 * count and lowest < np.inf:
                continue
        if start and count_common(work.inside, work.candidates) < problem.min_matches:
            continue
        value = descend(problem, work, unit, gamma, box)
        if value < lowest:
            lowest = value
            tighten(problem, work, unit, best)
    if lowest < np.inf:
        # With its faces drawn in to its rows, the best box sees other slabs.
        copy(best, box)
        value = descend(problem, work, unit, gamma, box)
        if value < lowest:
            lowest = value
            tighten(problem, work, unit, best)
    return lowest, bound


@allocating
def find_rewarding(
    problem: Problem, work: Scratch, unit: int, gamma: float
) -> tuple[np.ndarray, float]:
    """The rewarding rows, also marked in `work.rewarding`, and the sum of their rewards."""
    count = within(problem.neighbours, unit, gamma, work.allowed, work.rows, work.distances)
    work.rewarding.fill(0)
    total = 0.0
    for i in range(count):
        mark(work.rewarding, work.rows[i])
        total += work.distances[i] - gamma
    return work.rows[:count].copy(), total


@helper
def tighten(problem: Problem, work: Scratch, unit: int, out: np.ndarray) -> None:
    """The smallest box that the unit may have around `work.inside`."""
    count = list_common(work.inside, work.inside, work.rows)
    hull(problem.grid, work.rows[:count], out)
    admit_all_observed(problem, unit, out)


@helper
def admit_all_observed(problem: Problem, unit: int, box: np.ndarray) -> None:
    """Where the unit's own value is missing, one observed value brings in all of them."""
    grid = problem.grid
    p = len(grid.ranks)
    for k in range(p):
        if grid.codes[k, unit] >= grid.ranks[k] and box[k] <= box[p + k]:
            box[k], box[p + k] = 0, grid.ranks[k] - 1


@allocating
def _hull_within_limits(problem: Problem, unit: int, rows: np.ndarray, box: np.ndarray) -> None:
    """The hull of the unit and the rows, less any row that would make it too wide."""
    grid = problem.grid
    p = len(grid.ranks)
    hull(grid, np.full(1, unit, np.int32), box)
    for k in range(p):
        if not problem.limited[k]:
            stretch(grid, box, k, rows)
        elif grid.codes[k, unit] < grid.ranks[k]:
            for row in rows:
                low, high = min(box[k], grid.codes[k, row]), max(box[p + k], grid.codes[k, row])
                if not too_wide(problem, k, low, high):
                    box[k], box[p + k] = low, high
    admit_all_observed(problem, unit, box)


@allocating
def _grow(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> None:
    """Greedy growth: expand first where predictions vary least, until there are enough matches.

    The box's rows are left in `work.inside`.
    """
    grid = problem.grid
    p = len(grid.ranks)
    limit = np.empty_like(box)
    limit_box(problem, unit, limit)
    largest = 0.0
    for k in range(p):
        across = problem.travel[grid.code_start[k] + max(grid.ranks[k] - 1, 0)]
        largest = max(largest, problem.influence[k], across)
    change = max(gamma / 2, largest / 1000)
    while True:
        hull(grid, np.full(1, unit, np.int32), box)
        for k in range(p):
            own, start = grid.codes[k, unit], grid.code_start[k]
            if problem.influence[k] <= change:
                for s in range(grid.switch_start[k], grid.switch_start[k + 1]):
                    box[s] = limit[s]
                if own >= grid.ranks[k]:
                    box[k], box[p + k] = limit[k], limit[p + k]
            if own < grid.ranks[k]:
                travel = problem.travel[start : start + grid.ranks[k]]
                low = min(own, max(limit[k], first_at_least(travel, travel[own] - change)))
                high = max(own, first_at_least(travel, travel[own] + change) - 1)
                if too_wide(problem, k, low, min(high, limit[p + k])):
                    low = (low + own) // 2
                box[k], box[p + k] = low, min(high, problem.highest_from[start + low])
        select_all(grid, box, work.spare, work.inside)
        if count_common(work.inside, work.candidates) >= problem.min_matches or change > largest:
            return
        change *= 1.5
