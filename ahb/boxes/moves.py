"""The local search: move one face of a box at a time to its best position."""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import (
    copy,
    count_common,
    intersect,
    keep_common,
    list_common,
    mark,
    row_buffer,
)
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.grid import select, stretch
from ahb.boxes.problem import Problem, distance, objective, too_wide

# A slab this small is read whole. In a larger one, a face looks no farther than the last
# rewarding row.
_SMALL_SLAB = 96
# A move must gain this share of gamma, so that rounding cannot make the search cycle.
_LEAST_GAIN = 1e-9


class Scratch(NamedTuple):
    """One worker's memory, reused from unit to unit."""

    allowed: np.ndarray  # bits: the rows that the unit's limits admit
    candidates: np.ndarray  # bits: those of them in the other arm
    rewarding: np.ndarray  # bits
    inside: np.ndarray  # bits: the rows in the box last searched or scored
    slab: np.ndarray  # bits: the rows that meet every condition but one
    spare: np.ndarray  # bits
    meets: np.ndarray  # bits per covariate: the rows that meet the box's condition on it
    meets_later: np.ndarray  # bits per covariate: those that meet all conditions after it
    rows: np.ndarray
    distances: np.ndarray
    cost_at: np.ndarray  # per code, zero between uses
    matches_at: np.ndarray
    codes_seen: np.ndarray  # bits over codes
    horizon: np.ndarray  # a box: how far the faces look
    order: np.ndarray  # covariates, the most influential first


@kernel
def make_scratch(problem: Problem, order: np.ndarray) -> Scratch:
    p, n = problem.grid.codes.shape
    words = len(problem.grid.everyone)
    return Scratch(
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(words, np.uint64),
        np.zeros((p, words), np.uint64),
        np.zeros((p, words), np.uint64),
        row_buffer(n),
        np.zeros(n + 1),
        np.zeros(n),
        np.zeros(n, np.int32),
        np.zeros(words, np.uint64),
        np.zeros(problem.grid.switch_start[p], np.int32),
        order,
    )


@helper
def descend(problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray) -> float:
    """Improve a feasible box in place until no face gains by moving, and return its objective.

    The box's rows are left in `work.inside`.
    """
    grid, order = problem.grid, work.order
    p = len(order)
    for k in range(p):
        select(grid, box, k, work.meets[k])
    settled = 0
    while settled < p:
        copy(work.allowed, work.meets_later[p - 1])
        for i in range(p - 1, 0, -1):
            intersect(work.meets_later[i], work.meets[order[i]], work.meets_later[i - 1])
        copy(work.allowed, work.inside)
        for i in range(p):
            k = order[i]
            if settled < p:
                intersect(work.inside, work.meets_later[i], work.slab)
                moved, gain = _move_faces(problem, work, unit, gamma, box, k)
                settled = 1 if gain > 0 else settled + 1
                if moved:
                    select(grid, box, k, work.meets[k])
            keep_common(work.inside, work.meets[k])
    count = list_common(work.inside, work.inside, work.rows)
    return objective(problem.points, unit, gamma, work.rows[:count])


@helper
def _move_faces(
    problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray, k: int
) -> tuple[bool, float]:
    """Move each face of covariate k. Returns whether the condition changed, and the gain."""
    grid, horizon = problem.grid, work.horizon
    p, ranks, own = len(grid.ranks), grid.ranks[k], grid.codes[k, unit]
    whole = own >= ranks or count_common(work.slab, work.slab) <= _SMALL_SLAB
    if whole:
        horizon[k], horizon[p + k] = 0, ranks - 1
        in_sight = work.slab
    else:
        copy(box, horizon)
        meets, in_sight = work.meets[k], work.spare
        for i in range(len(meets)):
            in_sight[i] = work.rewarding[i] & ~meets[i]
        outside = list_common(work.slab, in_sight, work.rows)
        if outside:
            stretch(grid, horizon, k, work.rows[:outside])
            select(grid, horizon, k, in_sight)
        else:
            in_sight = meets
    seen = _tally(problem, work, unit, gamma, k, list_common(work.slab, in_sight, work.rows))
    codes = work.rows[:seen]
    low, high = box[k], box[p + k]
    gain = _best_condition(problem, work, own, _LEAST_GAIN * gamma, box, k, codes)
    for code in codes:
        work.cost_at[code], work.matches_at[code] = 0.0, 0
    return gain > 0 or low != box[k] or high != box[p + k], gain


@helper
def _tally(problem: Problem, work: Scratch, unit: int, gamma: float, k: int, count: int) -> int:
    """Sum the first rows of `work.rows` by code, and replace them with their codes in order."""
    codes, points, t = problem.grid.codes[k], problem.points, problem.t
    cost_at, matches_at, seen, rows = work.cost_at, work.matches_at, work.codes_seen, work.rows
    arm = t[unit]
    for i in range(count):
        row = rows[i]
        code = codes[row]
        cost_at[code] += distance(points, unit, row) - gamma
        matches_at[code] += t[row] ^ arm
        mark(seen, code)
    distinct = problem.grid.code_start[k + 1] - problem.grid.code_start[k] - 1
    seen = seen[: (distinct + 63) // 64]
    count = list_common(seen, seen, rows)
    for i in range(len(seen)):
        seen[i] = 0
    return count


@helper
def _best_condition(
    problem: Problem,
    work: Scratch,
    own: int,
    least_gain: float,
    box: np.ndarray,
    k: int,
    codes: np.ndarray,
) -> float:
    """Move covariate k's faces in turn, given the tally of `codes`, and return the gain."""
    grid, cost_at, matches_at = problem.grid, work.cost_at, work.matches_at
    p, ranks = len(grid.ranks), grid.ranks[k]
    first_switch = grid.switch_start[k] - ranks
    surplus, ranked, start = -problem.min_matches, 0, 0
    for code in codes:
        ranked += code < ranks
        start += code < own
        if (box[k] <= code <= box[p + k]) if code < ranks else box[first_switch + code] == 1:
            surplus += matches_at[code]

    gain = 0.0
    for code in codes[ranked:]:
        sign = 1 - 2 * box[first_switch + code]
        change, extra = sign * cost_at[code], sign * matches_at[code]
        if code != own and change < -least_gain and surplus + extra >= 0:
            box[first_switch + code] += sign
            gain, surplus = gain - change, surplus + extra

    if own >= ranks:
        # The unit's value is missing, so the observed values are all in or all out.
        sign = -1 if box[k] <= box[p + k] else 1
        change, extra = 0.0, 0
        for code in codes[:ranked]:
            change, extra = change + sign * cost_at[code], extra + sign * matches_at[code]
        if change < -least_gain and surplus + extra >= 0:
            box[k], box[p + k] = (0, ranks - 1) if sign == 1 else (ranks, -1)
            gain -= change
        return gain

    for face, direction, end in ((k, -1, -1), (p + k, 1, ranked)):
        now, now_cost, now_matches = start, 0.0, 0
        for i in range(start + direction, end, direction):
            if direction * (codes[i] - box[face]) > 0:
                break
            now = i
            now_cost, now_matches = now_cost + cost_at[codes[i]], now_matches + matches_at[codes[i]]
        best, best_cost, best_matches = now, now_cost - least_gain, now_matches
        cost, matches = -cost_at[own], -matches_at[own]
        for i in range(start, end, direction):
            code = codes[i]
            if problem.limited[k] and too_wide(
                problem, k, min(code, box[k]), max(code, box[p + k])
            ):
                break
            cost, matches = cost + cost_at[code], matches + matches_at[code]
            if cost < best_cost and surplus + matches >= now_matches:
                best, best_cost, best_matches = i, cost, matches
        if best != now:
            gain, surplus = gain + now_cost - best_cost, surplus + best_matches - now_matches
        # A face rests just short of the next row, which leaves the other faces the most to find.
        if problem.limited[k]:
            box[face] = codes[best]
        elif best + direction == end:
            box[face] = work.horizon[face]
        else:
            box[face] = codes[best + direction] - direction
    return gain
