"""The `fast` solver at one gamma: a few starting boxes, each improved by local search."""

import numpy as np

from ahb.boxes.bits import copy, count_common, list_common, mark
from ahb.boxes.compiler import allocating, helper
from ahb.boxes.index import hull, open_up, rows_inside, stretch
from ahb.boxes.moves import Scratch, descend
from ahb.boxes.neighbours import closest, partition, within
from ahb.boxes.problem import Problem, first_at_least, is_spare, limit_box, shorten, too_wide

_CLOSEST_USED = 25
# A hull with more rows than this, and mostly costly ones, takes long to search and seldom wins.
_LARGE_HULL = 1000
_SPARE_MATCHES = 2
# Growth first allows predictions to change by a share of gamma, and then by more in each round.
_FIRST_CHANGE = 0.5
_CHANGE_FACTOR = 1.5
_WIDEST_CHANGE_RATIO = 1000  # of the last round's to the first's, which bounds the rounds

# A window holds this many rows for each rewarding one, and restricts this many covariates.
_WINDOW_SIZE, _WINDOW_SIDES = 0.1, 4
_NEGLIGIBLE = 0.03  # of gamma, for each row

# The starting strategies, in the order in which they are tried.
_PREVIOUS_BOX = 0  # the box that the last gamma gave
_GREEDY_GROWTH = 1
_WINDOW = 2  # the rows around the unit: growth is blind where predictions move only jointly
_FEWEST_MATCHES = 3  # the hull of the `min_matches` closest matches
_A_FEW_MORE = 4  # the hull of those and `_SPARE_MATCHES` more
_CLOSEST_MATCHES = 5  # the hull of the `_CLOSEST_USED` closest
_REWARDING_ROWS = 6  # the hull of all rewarding rows
_BEST_BOX = 7  # tightening moved its faces, which can make further moves worthwhile


@allocating
def search(
    problem: Problem,
    work: Scratch,
    unit: int,
    gamma: float,
    rewarding: np.ndarray,
    warm: bool,
    thorough: bool,
    best: np.ndarray,
) -> float:
    """Write the best box found to `best`, and return its objective: infinite if there is none.

    With `warm`, the box already in `best` is the first start. Unless it is `thorough`, the search
    makes do with that or growth, and the window, where one of them is feasible.
    """
    count, box, lowest = len(rewarding), best.copy(), np.inf
    nearest = rewarding[:0]
    negligible = 0.0 if thorough else _NEGLIGIBLE * gamma
    for strategy in range(_PREVIOUS_BOX if warm else _GREEDY_GROWTH, _BEST_BOX + 1):
        if lowest < np.inf and not thorough and strategy != _WINDOW:
            continue
        if strategy == _GREEDY_GROWTH:
            _grow(problem, work, unit, gamma, box)
        elif strategy == _WINDOW:
            _window(problem, work, unit, _WINDOW_SIZE * count, box)
        elif strategy == _BEST_BOX:
            if lowest == np.inf:
                break
            copy(best, box)
        elif strategy != _PREVIOUS_BOX:
            if strategy == _FEWEST_MATCHES:
                nearest = nearest_matches(problem, work, unit)
            rows = rewarding if strategy == _REWARDING_ROWS else nearest
            if strategy < _CLOSEST_MATCHES:
                rows = nearest[: problem.min_matches + _SPARE_MATCHES * (strategy == _A_FEW_MORE)]
            _hull_within_limits(problem, unit, rows, box)
            shorten(problem, work.order, box)
            rows_inside(problem.index, box, work.condition, work.inside)
            if count_common(work.inside, work.inside) > _LARGE_HULL + 2 * count and lowest < np.inf:
                continue
        is_fresh = _PREVIOUS_BOX < strategy < _BEST_BOX
        if is_fresh and count_common(work.inside, work.candidates) < problem.min_matches:
            continue
        value = descend(problem, work, unit, gamma, box, negligible)
        if value < lowest:
            lowest = value
            if thorough:
                tighten(problem, work, unit, box, best)
            else:
                copy(box, best)
    return lowest


@allocating
def nearest_matches(problem: Problem, work: Scratch, unit: int) -> np.ndarray:
    """The closest rows of the other arm, led by the `min_matches` closest and the spare ones."""
    available = count_common(work.candidates, work.candidates)
    k = min(available, max(_CLOSEST_USED, problem.min_matches + _SPARE_MATCHES))
    closest(problem.neighbours, unit, k, work.candidates, work.rows, work.distances)
    few = min(k, problem.min_matches + _SPARE_MATCHES)
    partition(work.rows, work.distances, k, few)
    partition(work.rows, work.distances, few, problem.min_matches)
    return work.rows[:k].copy()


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
    index, rows = problem.index, work.rows
    count = list_common(work.inside, work.inside, rows)
    rows[count] = unit
    hull(index, rows[count : count + 1], out)
    for k in range(len(problem.counted)):
        if is_spare(problem, box, k):
            open_up(index, out, k)
        else:
            stretch(index, out, k, rows[:count])
    admit_all_observed(problem, unit, out)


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
def _window(problem: Problem, work: Scratch, unit: int, rows: float, box: np.ndarray) -> None:
    """About this many rows, evenly around the unit on the leading ordered covariates.

    The box's rows are left in `work.inside`.
    """
    index = problem.index
    p, n = index.by_code.shape
    limit_box(problem, unit, box)
    sides = min(problem.max_conditions, _WINDOW_SIDES)
    reach = n * (rows / n) ** (1 / sides) / 2
    for k in work.order:
        own, ranks = index.codes[k, unit], index.ranks[k]
        if own < ranks and (problem.limited[k] or sides):
            below = index.rows_below[index.code_start[k] : index.code_start[k] + ranks]
            middle = (below[own] + index.rows_below[index.code_start[k] + own + 1]) / 2
            box[k] = min(own, max(box[k], first_at_least(below, middle - reach)))
            high = max(own, first_at_least(below, middle + reach) - 1)
            box[p + k] = min(high, problem.highest_from[index.code_start[k] + box[k]])
            sides -= not problem.limited[k]
    rows_inside(index, box, work.condition, work.inside)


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
