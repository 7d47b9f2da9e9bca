"""What every solver minimises, and the limits on a box.

The objective is the sum of d(i, j) - gamma over all rows j in unit i's box. d is the L1 distance
between the rows' `points`: both predicted outcomes, and the scaled logit of the propensity.
A row is *rewarding* when its term is negative and *costly* otherwise.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import pack
from ahb.boxes.compiler import allocating, helper, kernel
from ahb.boxes.grid import Grid, hull
from ahb.boxes.neighbours import Neighbours, make_neighbours

_PROFILE_BINS = 12


class Problem(NamedTuple):
    grid: Grid
    neighbours: Neighbours
    points: np.ndarray  # rows by 3
    t: np.ndarray  # 0 or 1
    arms: np.ndarray  # the controls and the treated, as bits
    min_matches: int
    limited: np.ndarray  # per covariate: it has a largest width, and only the unit's own switch
    highest_from: np.ndarray  # per code: the highest rank of a box whose lowest is this one
    travel: np.ndarray  # per code: how far predictions have moved since the lowest rank
    influence: np.ndarray  # per covariate: how far predictions move across it


def make_problem(
    grid: Grid, points: np.ndarray, t: np.ndarray, min_matches: int, max_width: np.ndarray
) -> Problem:
    """`max_width` has an entry per covariate: infinity for no limit, 0 for an exact match."""
    points = np.ascontiguousarray(points, dtype=np.float64)
    highest_from = np.zeros(len(grid.value), np.int32)
    travel = np.zeros(len(grid.value))
    influence = np.zeros(len(grid.ranks))
    for k, ranks in enumerate(grid.ranks):
        ranked = slice(grid.code_start[k], grid.code_start[k] + ranks)
        highest_from[ranked] = _highest_within(grid.value[ranked], max_width[k])
        travel[ranked], influence[k] = _profile(grid, k, points)
    return Problem(
        grid=grid,
        neighbours=make_neighbours(points),
        points=points,
        t=t.astype(np.int32),
        arms=np.stack([pack(~t), pack(t)]),
        min_matches=min_matches,
        limited=np.isfinite(max_width),
        highest_from=highest_from,
        travel=travel,
        influence=influence,
    )


def _highest_within(values: np.ndarray, width: float) -> np.ndarray:
    # The sum can round either way, and what must hold is high - low <= width.
    highest = np.minimum(np.searchsorted(values, values + width, side="right"), len(values) - 1)
    for _ in range(2):
        highest -= values[highest] - values > width
    return highest


def _profile(grid: Grid, k: int, points: np.ndarray) -> tuple[np.ndarray, float]:
    """How the mean predictions change along one covariate. It guides a box's first growth."""
    n, ranks = len(points), grid.ranks[k]
    below = grid.rows_below[grid.code_start[k] : grid.code_start[k + 1]]
    middle = (below[:-1] + below[1:]) / (2 * n)
    bin_of_code = (middle * _PROFILE_BINS).astype(int)
    bin_of_code[ranks:] = _PROFILE_BINS + np.arange(len(middle) - ranks)
    bin_of_code = np.unique(bin_of_code, return_inverse=True)[1]
    bins = bin_of_code[grid.codes[k]]
    sizes = np.bincount(bins)
    centred = points - points.mean(axis=0)
    means = np.stack([np.bincount(bins, column) / sizes for column in centred.T], axis=1)
    # Shrink to nothing what chance alone would give, so that an irrelevant covariate is free.
    between = sizes @ means**2
    by_chance = 2 * (len(sizes) - 1) * centred.var(axis=0)
    means *= 1 - np.divide(by_chance, between, out=np.ones(3), where=between > by_chance)
    influence = 2 * float(np.sqrt(sizes @ means**2 / n).sum())
    if ranks == 0:
        return np.zeros(0), influence
    ranked_bins = bin_of_code[ranks - 1] + 1
    centres = (np.bincount(bins, middle[grid.codes[k]]) / sizes)[:ranked_bins]
    moves = np.abs(np.diff(means[:ranked_bins], axis=0)).sum(axis=1)
    slopes = np.pad(moves / np.diff(centres), 1, mode="edge") if len(moves) else np.zeros(2)
    knots = np.concatenate([[0], centres, [1]])
    moved = np.append(0, np.cumsum(slopes * np.diff(knots)))
    return np.interp(middle[:ranks], knots, moved), influence


@helper
def distance(points: np.ndarray, i: int, j: int) -> float:
    return (
        abs(points[j, 0] - points[i, 0])
        + abs(points[j, 1] - points[i, 1])
        + abs(points[j, 2] - points[i, 2])
    )


@kernel
def objective(points: np.ndarray, unit: int, gamma: float, rows: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += distance(points, unit, row) - gamma
    return total


@helper
def too_wide(problem: Problem, k: int, low: int, high: int) -> bool:
    return low < high and high > problem.highest_from[problem.grid.code_start[k] + low]


@allocating
def limit_box(problem: Problem, unit: int, out: np.ndarray) -> None:
    """The box around all rows that the unit's box may hold."""
    grid = problem.grid
    p = len(grid.ranks)
    hull(grid, np.full(1, unit, np.int32), out)
    for k in range(p):
        own = grid.codes[k, unit]
        if not problem.limited[k]:
            out[k], out[p + k] = 0, grid.ranks[k] - 1
            for s in range(grid.switch_start[k], grid.switch_start[k + 1]):
                out[s] = 1
        elif own < grid.ranks[k]:
            start = grid.code_start[k]
            out[k] = first_at_least(problem.highest_from[start : start + own], own)
            out[p + k] = problem.highest_from[start + own]


@helper
def first_at_least(ascending: np.ndarray, value: float) -> int:
    """`np.searchsorted`, at a fraction of its compile time."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
