"""The `fast` solver at one gamma: a few starting boxes, each improved by local search."""

import numpy as np

from ahb.boxes.bits import copy, count_common, mark
from ahb.boxes.compiler import allocating, helper
from ahb.boxes.index import hull, hull_with, is_new, open_up, rows_inside, stretch
from ahb.boxes.moves import Scratch, descend
from ahb.boxes.neighbours import within
from ahb.boxes.problem import Problem, first_at_least, is_spare, limit_box, shorten, too_wide

CLOSEST_USED = 25
# A hull with more rows than this, and mostly costly ones, takes long to search and seldom wins.
_LARGE_HULL = 1000
# With more rewarding rows than this, the hull of a few matches is too small a start to matter.
_MANY_REWARDS = 200
_LARGE_TABLE = 20_000
SPARE_MATCHES = 2
# Growth first allows predictions to change by a share of gamma, and then by more in each round.
_FIRST_CHANGE = 0.5
_CHANGE_FACTOR = 1.5
_WIDEST_CHANGE_RATIO = 1000  # of the last round's to the first's, which bounds the rounds

# The starting strategies, in the order in which they are tried.
_PREVIOUS_BOX = 0  # the box that the last gamma gave
_GREEDY_GROWTH = 1
_FEWEST_MATCHES = 2  # the hull of the `min_matches` closest matches
_A_FEW_MORE = 3  # the hull of those and `SPARE_MATCHES` more
_CLOSEST_MATCHES = 4  # the hull of the `CLOSEST_USED` closest
_REWARDING_ROWS = 5  # the hull of all rewarding rows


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
    for strategy in range(_PREVIOUS_BOX if warm else _GREEDY_GROWTH, _REWARDING_ROWS + 1):
        # A large box gains little from a further start, and new units come by the thousand.
        if lowest < np.inf and count > _MANY_REWARDS and is_new(problem.index, unit):
            break
        if strategy == _GREEDY_GROWTH:
            _grow(problem, work, unit, gamma, box)
        elif strategy != _PREVIOUS_BOX:
            if strategy == _REWARDING_ROWS:
                if count > _LARGE_HULL and problem.index.by_code.shape[1] > _LARGE_TABLE:
                    continue
                rows = rewarding
            elif strategy == _CLOSEST_MATCHES:
                rows = nearest
            elif count > _MANY_REWARDS and lowest < np.inf:
                continue
            else:
                rows = nearest[: problem.min_matches + SPARE_MATCHES * (strategy == _A_FEW_MORE)]
            _hull_within_limits(problem, unit, rows, box)
            shorten(problem, work.order, box)
            rows_inside(problem.index, box, work.condition, work.inside)
            size = count_common(work.inside, work.inside)
            if size > _LARGE_HULL + 2 * count and lowest < np.inf:
                continue
        is_fresh = strategy != _PREVIOUS_BOX
        if is_fresh and count_common(work.inside, work.candidates) < problem.min_matches:
            continue
        value = descend(problem, work, unit, gamma, box)
        if value < lowest:
            lowest = value
            tighten(problem, work, unit, box, best)
    if lowest < np.inf:
        # Tightening moved the faces, which can make further moves worthwhile.
        copy(best, box)
        value = descend(problem, work, unit, gamma, box)
        if value < lowest:
            lowest = value
            tighten(problem, work, unit, box, best)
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
def tighten(problem: Problem, work: Scratch, unit: int, box: np.ndarray, out: np.ndarray) -> None:
    """The smallest box that the unit may have around `box`'s rows, which are `work.inside`."""
    hull_with(problem.index, unit, work.inside, work.rows, out)
    admit_all_observed(problem, unit, out)
    for k in range(len(problem.counted)):
        if is_spare(problem, box, k):
            open_up(problem.index, out, k)


@helper
def admit_all_observed(problem: Problem, unit: int, box: np.ndarray) -> None:
    """Where the unit's own value is missing, one observed value brings in all of them."""
    index = problem.index
    p = len(index.ranks)
    for k in range(p):
        if index.codes[k, unit] >= index.ranks[k] and box[k] <= box[p + k]:
            box[k], box[p + k] = 0, index.ranks[k] - 1


@allocating
def _hull_within_limits(problem: Problem, unit: int, rows: np.ndarray, box: np.ndarray) -> None:
    """The hull of the unit and the rows, less any row that would make it too wide."""
    index = problem.index
    p = len(index.ranks)
    hull(index, np.full(1, unit, np.int32), box)
    for k in range(p):
        if not problem.limited[k]:
            stretch(index, box, k, rows)
        elif index.codes[k, unit] < index.ranks[k]:
            for row in rows:
                low, high = min(box[k], index.codes[k, row]), max(box[p + k], index.codes[k, row])
                if not too_wide(problem, k, low, high):
                    box[k], box[p + k] = low, high
    admit_all_observed(problem, unit, box)


@allocating
def _grow(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> None:
    """Greedy growth: expand first where predictions vary least, until there are enough matches.

    The box's rows are left in `work.inside`.
    """
    index = problem.index
    p = len(index.ranks)
    limit = np.empty_like(box)
    limit_box(problem, unit, limit)
    largest = 0.0
    for k in range(p):
        across = problem.cumulative_change[index.code_start[k] + max(index.ranks[k] - 1, 0)]
        largest = max(largest, problem.importance[k], across)
    change = max(gamma * _FIRST_CHANGE, largest / _WIDEST_CHANGE_RATIO)
    while True:
        hull(index, np.full(1, unit, np.int32), box)
        for k in range(p):
            own, start = index.codes[k, unit], index.code_start[k]
            if problem.importance[k] <= change:
                for s in range(index.switch_start[k], index.switch_start[k + 1]):
                    box[s] = limit[s]
                if own >= index.ranks[k]:
                    box[k], box[p + k] = limit[k], limit[p + k]
            if own < index.ranks[k]:
                along = problem.cumulative_change[start : start + index.ranks[k]]
                low = min(own, max(limit[k], first_at_least(along, along[own] - change)))
                high = max(own, first_at_least(along, along[own] + change) - 1)
                if too_wide(problem, k, low, min(high, limit[p + k])):
                    low = (low + own) // 2
                box[k], box[p + k] = low, min(high, problem.highest_from[start + low])
        shorten(problem, work.order, box)
        rows_inside(index, box, work.condition, work.inside)
        if count_common(work.inside, work.candidates) >= problem.min_matches or change > largest:
            return
        change *= _CHANGE_FACTOR
