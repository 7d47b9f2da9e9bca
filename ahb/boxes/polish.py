"""Moves of several faces at once, to lift `fast`'s box out of a local optimum."""

import numpy as np

from ahb.boxes.bits import copy, count_common, holds, list_common
from ahb.boxes.compiler import allocating, helper, inlined
from ahb.boxes.exchange import exchange
from ahb.boxes.fast import admit_all_observed, nearest_matches, tighten
from ahb.boxes.index import hull, is_open, open_up, rows_inside, stretch
from ahb.boxes.moves import Scratch, descend
from ahb.boxes.problem import ROUNDING, Problem, objective, too_wide

# Each try is a whole local search, and there are more tries with more covariates.
_MOST_CELLS = 200_000
_MOST_COVARIATES = 12
_ROUNDS = 3
_WORTH_ANOTHER_ROUND = 0.05  # the share of the objective that a round must gain
_BARELY_MATCHED = 2  # times `min_matches`
_REGROWTHS = 4
_ROWS_TAKEN_IN = 10


@inlined
def polish(
    problem: Problem,
    work: Scratch,
    unit: int,
    gamma: float,
    rewarding: np.ndarray,
    lowest: float,
    best: np.ndarray,
) -> float:
    """Improve `best`, whose objective is `lowest`, in place, and return its new objective."""
    index, order, box, p = problem.index, work.order, work.start, len(work.order)
    for _ in range(problem.max_conditions):
        copy(best, box)
        if not exchange(problem, work, unit, gamma, box):
            break
        before, lowest = lowest, _try(problem, work, unit, gamma, lowest, best)
        if lowest == before:
            break
    if index.codes.size > _MOST_CELLS or p > _MOST_COVARIATES:
        return lowest
    nearest = nearest_matches(problem, work, unit)
    rows_inside(index, best, work.condition, work.inside)
    # A box that only just has its matches may do better with quite different ones.
    if count_common(work.inside, work.candidates) <= _BARELY_MATCHED * problem.min_matches:
        for attempt in range(_REGROWTHS):
            if _regrow(problem, work, unit, gamma, nearest, attempt):
                lowest = _try(problem, work, unit, gamma, lowest, best)
    # Stretch the box to each of the rows that are cheapest to reach.
    for rows in (nearest, rewarding):
        prices = _prices(problem, work, unit, gamma, rows, best)
        for _ in range(min(_ROWS_TAKEN_IN, len(rows))):
            i = np.argmin(prices)
            copy(best, box)
            if prices[i] < np.inf and _stretch_over(problem, unit, rows[i : i + 1], box):
                lowest = _try(problem, work, unit, gamma, lowest, best)
            prices[i] = np.inf
    # Drop each condition, and let the others adapt before it is set again.
    for _ in range(_ROUNDS):
        before = lowest
        for place in range(p):
            k = order[place]
            if not problem.limited[k] and not is_open(index, best, k):
                copy(best, box)
                open_up(index, box, k)
                order[place], order[p - 1] = order[p - 1], order[place]
                lowest = _try(problem, work, unit, gamma, lowest, best)
                order[place], order[p - 1] = order[p - 1], order[place]
        if before - lowest <= _WORTH_ANOTHER_ROUND * abs(before):
            break
    return lowest


@inlined
def _try(
    problem: Problem,
    work: Scratch,
    unit: int,
    gamma: float,
    lowest: float,
    best: np.ndarray,
) -> float:
    """Search from the feasible box `work.start`, and keep the outcome in `best` if lower."""
    value = descend(problem, work, unit, gamma, work.start, 0.0)
    if value >= lowest - ROUNDING * gamma:
        return lowest
    tighten(problem, work, unit, work.start, best)
    return value


@allocating
def _prices(
    problem: Problem, work: Scratch, unit: int, gamma: float, rows: np.ndarray, box: np.ndarray
) -> np.ndarray:
    """The objective of the box stretched to each row; infinite if that is inside or too far."""
    trial, prices = box.copy(), np.empty(len(rows))
    rows_inside(problem.index, box, work.condition, work.inside)
    for i in range(len(rows)):
        copy(box, trial)
        prices[i] = np.inf
        if not holds(work.inside, rows[i]) and _stretch_over(problem, unit, rows[i : i + 1], trial):
            prices[i] = _price(problem, work, unit, gamma, trial)
    return prices


@allocating
def _regrow(
    problem: Problem, work: Scratch, unit: int, gamma: float, nearest: np.ndarray, skip: int
) -> bool:
    """Grow `work.start` from the unit, each time to the match that is cheapest to reach.

    The first step passes over the `skip` cheapest, so that attempts differ. False if it is stuck.
    """
    index, box = problem.index, work.start
    hull(index, np.full(1, unit, np.int32), box)
    trial, prices = box.copy(), np.empty(len(nearest))
    while True:
        rows_inside(index, box, work.condition, work.inside)
        matches = count_common(work.inside, work.candidates)
        if matches >= problem.min_matches:
            return True
        rows = work.rows[: list_common(work.inside, work.inside, work.rows)]
        now = objective(problem.points, unit, gamma, rows)
        for i in range(len(nearest)):
            prices[i] = np.inf
            copy(box, trial)
            fits = _stretch_over(problem, unit, nearest[i : i + 1], trial)
            if fits and not holds(work.inside, nearest[i]):
                price = _price(problem, work, unit, gamma, trial) - now
                held = min(count_common(work.trial, work.candidates), problem.min_matches)
                prices[i] = price / (held - matches) if price > 0 else price
        for _ in range(skip):
            prices[np.argmin(prices)] = np.inf
        cheapest, skip = np.argmin(prices), 0
        if prices[cheapest] == np.inf:
            return False
        _stretch_over(problem, unit, nearest[cheapest : cheapest + 1], box)


@helper
def _stretch_over(problem: Problem, unit: int, rows: np.ndarray, box: np.ndarray) -> bool:
    """Stretch the box over the rows. False if that makes it too wide."""
    p, fits = len(problem.limited), True
    for k in range(p):
        stretch(problem.index, box, k, rows)
        fits &= not too_wide(problem, k, np.int64(box[k]), np.int64(box[p + k]))
    admit_all_observed(problem, unit, box)
    return fits


@helper
def _price(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> float:
    """A box's objective. Its rows are left in `work.trial`."""
    rows_inside(problem.index, box, work.condition, work.trial)
    count = list_common(work.trial, work.trial, work.rows)
    return objective(problem.points, unit, gamma, work.rows[:count])
