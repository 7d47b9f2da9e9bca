"""What every solver minimises, and the limits on a box.

The objective is the sum of d(i, j) - gamma over all rows j in unit i's box. d is the L1 distance
between the rows' `points`: both predicted outcomes, and the scaled logit of the propensity.
A row is *rewarding* when its term is negative and *costly* otherwise.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ahb.boxes.bits import pack, unsigned
from ahb.boxes.compiler import allocating, helper, kernel
from ahb.boxes.index import RankIndex, hull, is_open, open_up
from ahb.boxes.neighbours import Neighbours, make_neighbours
from ahb.boxes.samples import Sample, make_samples

_MARGINAL_BINS = 12
# Objectives closer than this share of gamma are equal but for rounding.
ROUNDING = 1e-9


class _Fields(NamedTuple):
    index: RankIndex  # type: ignore[assignment]  # it hides the tuple's method
    neighbours: Neighbours
    points: np.ndarray  # rows by 3
    t: np.ndarray  # 0 or 1
    arms: np.ndarray  # the controls and the treated, as bits
    min_matches: int
    max_conditions: int  # how many `counted` covariates a box may restrict
    counted: np.ndarray  # per covariate; none counts where there are too few to pass that limit
    limited: np.ndarray  # per covariate: it has a largest width, and only the unit's own switch
    highest_from: np.ndarray  # per code: the highest rank of a box whose lowest is this one
    cumulative_change: np.ndarray  # per code: how far predictions have moved since the lowest rank
    importance: np.ndarray  # per covariate: how far predictions move across it
    noisiness: np.ndarray  # per row: its residual variance, as a multiple of its arm's


class Problem(_Fields):
    @cached_property
    def samples(self) -> list[Sample]:
        return make_samples(self)

    def with_units(
        self, codes: np.ndarray, points: np.ndarray, t: np.ndarray, place: np.ndarray
    ) -> Self:
        """With new units. `place` is that of a row near each, in tree order."""
        index, tree, every = self.index, self.neighbours, np.vstack([self.points, points])
        return self._replace(
            index=index._replace(codes=np.hstack([index.codes, codes.astype(np.int32, order="C")])),
            neighbours=tree._replace(place=np.append(tree.place, place), origins=every),
            points=every,
            t=np.append(self.t, t.astype(np.int32)),
        )


def make_problem(
    index: RankIndex,
    points: np.ndarray,
    t: np.ndarray,
    min_matches: int,
    max_width: np.ndarray,
    max_conditions: int | None = None,
    noisiness: np.ndarray | None = None,
) -> Problem:
    """`max_width` has an entry per covariate: infinity for no limit, 0 for an exact match."""
    points = np.ascontiguousarray(points, dtype=np.float64)
    highest_from = np.zeros(len(index.value), np.int32)
    cumulative_change = np.zeros(len(index.value))
    importance = np.zeros(len(index.ranks))
    for k, ranks in enumerate(index.ranks):
        ranked = slice(index.code_start[k], index.code_start[k] + ranks)
        highest_from[ranked] = _highest_within(index.value[ranked], max_width[k])
        cumulative_change[ranked], importance[k] = _marginal_change(index, k, points)
    free = np.isinf(max_width)
    most = len(free) if max_conditions is None else min(max_conditions, len(free))
    return Problem(
        index=index,
        neighbours=make_neighbours(points),
        points=points,
        t=t.astype(np.int32),
        arms=np.stack([pack(~t), pack(t)]),
        min_matches=min_matches,
        max_conditions=most,
        counted=free & (free.sum() > most),
        limited=~free,
        highest_from=highest_from,
        cumulative_change=cumulative_change,
        importance=importance,
        noisiness=np.ones(len(t)) if noisiness is None else noisiness,
    )


def _highest_within(values: np.ndarray, width: float) -> np.ndarray:
    # `values + width` may be rounded, so step back until high - low <= width really holds.
    highest = np.minimum(np.searchsorted(values, values + width, side="right"), len(values) - 1)
    for _ in range(2):
        highest -= values[highest] - values > width
    return highest


def _marginal_change(index: RankIndex, k: int, points: np.ndarray) -> tuple[np.ndarray, float]:
    """How the mean predictions change along one covariate. It guides a box's first growth."""
    n, ranks = len(points), index.ranks[k]
    below = index.rows_below[index.code_start[k] : index.code_start[k + 1]]
    middle = (below[:-1] + below[1:]) / (2 * n)
    bin_of_code = (middle * _MARGINAL_BINS).astype(int)
    bin_of_code[ranks:] = _MARGINAL_BINS + np.arange(len(middle) - ranks)
    bin_of_code = np.unique(bin_of_code, return_inverse=True)[1]
    bins = bin_of_code[index.codes[k]]
    sizes = np.bincount(bins)
    centred = points - points.mean(axis=0)
    means = np.stack([np.bincount(bins, column) / sizes for column in centred.T], axis=1)
    # Shrink the means by twice their chance variation, so an irrelevant covariate scores 0.
    between = sizes @ means**2
    by_chance = 2 * (len(sizes) - 1) * centred.var(axis=0)
    means *= 1 - np.divide(by_chance, between, out=np.ones(3), where=between > by_chance)
    importance = 2 * float(np.sqrt(sizes @ means**2 / n).sum())
    if ranks == 0:
        return np.zeros(0), importance
    ranked_bins = bin_of_code[ranks - 1] + 1
    centres = (np.bincount(bins, middle[index.codes[k]]) / sizes)[:ranked_bins]
    moves = np.abs(np.diff(means[:ranked_bins], axis=0)).sum(axis=1)
    slopes = np.pad(moves / np.diff(centres), 1, mode="edge") if len(moves) else np.zeros(2)
    knots = np.concatenate([[0], centres, [1]])
    moved = np.append(0, np.cumsum(slopes * np.diff(knots)))
    return np.interp(middle[:ranks], knots, moved), importance


@helper
def distance(points: np.ndarray, i: int, j: int) -> float:
    a, b = points[unsigned(i)], points[unsigned(j)]
    return abs(b[0] - a[0]) + abs(b[1] - a[1]) + abs(b[2] - a[2])


@kernel
def objective(points: np.ndarray, unit: int, gamma: float, rows: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += distance(points, unit, row) - gamma
    return total


@helper
def too_wide(problem: Problem, k: int, low: int, high: int) -> bool:
    return low < high and high > problem.highest_from[problem.index.code_start[k] + low]


@helper
def is_spare(problem: Problem, box: np.ndarray, k: int) -> bool:
    """Whether restricting covariate k would take up one more of the box's conditions."""
    return problem.counted[k] and is_open(problem.index, box, k)


@helper
def shorten(problem: Problem, order: np.ndarray, box: np.ndarray) -> int:
    """Drop the conditions beyond `max_conditions`, the last in `order`. Returns the room left."""
    room = problem.max_conditions
    for k in order:
        if problem.counted[k] and not is_open(problem.index, box, k):
            if room:
                room -= 1
            else:
                open_up(problem.index, box, k)
    return room


@allocating
def limit_box(problem: Problem, unit: int, out: np.ndarray) -> None:
    """The box around all rows that the unit's box may hold."""
    index = problem.index
    p = len(index.ranks)
    hull(index, np.full(1, unit, np.int32), out)
    for k in range(p):
        own = index.codes[k, unit]
        if not problem.limited[k]:
            open_up(index, out, k)
        elif own < index.ranks[k]:
            start = index.code_start[k]
            out[k] = first_at_least(problem.highest_from[start : start + own], own)
            out[p + k] = problem.highest_from[start + own]


@helper
def first_at_least(ascending: np.ndarray, value: float) -> int:
    """`np.searchsorted`, at a fraction of its compile time."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        below = ascending[unsigned(middle)] < value
        low, high = middle + 1 if below else low, high if below else middle
    return low
