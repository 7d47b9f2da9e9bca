"""The local search: move one face of a box at a time to its best position."""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import copy, count_common, intersect, keep_common, list_common, mark, row_buffer
from ahb.boxes.compiler import helper
from ahb.boxes.index import open_up, rows_meeting, stretch
from ahb.boxes.problem import ROUNDING, Problem, distance, is_spare, objective, shorten, too_wide

# A slab this small is read whole. In a larger one, a face looks no farther than the last
# rewarding row.
_SMALL_SLAB = 96
# A sweep gives new conditions only to this many of the most important covariates. `exchange` sees all.
_MOST_SWEPT = 64


class Scratch(NamedTuple):
    """One worker's memory, reused from unit to unit."""

    allowed: np.ndarray  # bits: the rows that the unit's limits admit
    candidates: np.ndarray  # bits: those of them in the other arm
    rewarding: np.ndarray  # bits
    inside: np.ndarray  # bits: the rows in the box last searched or scored
    slab: np.ndarray  # bits: the rows that meet every condition but one
    in_sight: np.ndarray  # bits: the rows that a face looks at
    unreached: np.ndarray  # bits: the rewarding rows that fail one condition
    trial: np.ndarray  # bits: the rows in a box that is being priced
    condition: np.ndarray  # bits: `rows_inside` puts one condition's rows here
    meets: np.ndarray  # bits per covariate: the rows that meet the box's condition on it
    meets_later: np.ndarray  # bits per covariate: those that meet all conditions after it
    rows: np.ndarray  # the rows last listed
    distances: np.ndarray  # theirs from the unit
    codes: np.ndarray  # the codes last tallied
    cost_at: np.ndarray  # per code, zero between uses
    matches_at: np.ndarray
    codes_seen: np.ndarray  # bits over codes
    search_limit: np.ndarray  # a box: how far out the faces look
    start: np.ndarray  # a box: where polishing starts its next search
    order: np.ndarray  # covariates, the most important first
    swept: np.ndarray  # those of them whose faces may move


def make_scratch(problem: Problem) -> Scratch:
    (p, n), words = problem.index.codes.shape, len(problem.index.everyone)
    sets = ["allowed", "candidates", "rewarding", "inside", "slab", "in_sight", "unreached"]
    sets += ["trial", "condition", "codes_seen"]
    return Scratch(
        **{name: np.zeros(words, np.uint64) for name in sets},
        meets=np.zeros((p, words), np.uint64),
        meets_later=np.zeros((p, words), np.uint64),
        rows=row_buffer(n),
        distances=np.zeros(n + 1),
        codes=row_buffer(n),
        cost_at=np.zeros(n),
        matches_at=np.zeros(n, np.int32),
        search_limit=np.zeros(problem.index.switch_start[p], np.int32),
        start=np.zeros(problem.index.switch_start[p], np.int32),
        order=np.argsort(-problem.importance, kind="stable"),
        swept=np.zeros(p, np.int64),
    )


@helper
def descend(
    problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray, negligible: float
) -> float:
    """Improve a feasible box in place until no face gains by moving, and return its objective.

    A gain of less than `negligible` for each row starts no further sweep.
    Conditions beyond `max_conditions` are dropped first. The box's rows are left in `work.inside`.
    """
    index, swept = problem.index, work.swept
    room, count, settled = shorten(problem, work.order, box), -1, 0
    while count < 0 or settled < count:
        if count < 0:
            count, settled = _list_movable(problem, work, box, room > 0), 0
        if count:
            copy(work.allowed, work.meets_later[count - 1])
        for i in range(count - 1, 0, -1):
            intersect(work.meets_later[i], work.meets[swept[i]], work.meets_later[i - 1])
        copy(work.allowed, work.inside)
        had_room = room > 0
        for i in range(count):
            k = swept[i]
            was_spare = is_spare(problem, box, k)
            if settled < count and (room > 0 or not was_spare):
                intersect(work.inside, work.meets_later[i], work.slab)
                moved, gain = move_faces(problem, work, unit, gamma, box, k)
                size = count_common(work.slab, work.meets[k]) if gain > 0 else 1
                settled = 1 if gain > negligible * size else settled + 1
                if moved:
                    rows_meeting(index, box, k, work.meets[k])
                if problem.counted[k]:
                    _open_if_idle(problem, work, box, k)
                    room += int(is_spare(problem, box, k)) - int(was_spare)
            elif settled < count:
                settled += 1
            keep_common(work.inside, work.meets[k])
        if had_room != (room > 0):
            count = -1
    count = list_common(work.inside, work.inside, work.rows)
    return objective(problem.points, unit, gamma, work.rows[:count])


@helper
def _list_movable(problem: Problem, work: Scratch, box: np.ndarray, has_room: bool) -> int:
    """Fill `work.swept` and `work.meets`. A box without room restricts no further covariate."""
    count = 0
    for place, k in enumerate(work.order):
        if (has_room and place < _MOST_SWEPT) or not is_spare(problem, box, k):
            rows_meeting(problem.index, box, k, work.meets[k])
            work.swept[count] = k
            count += 1
    return count


@helper
def _open_if_idle(problem: Problem, work: Scratch, box: np.ndarray, k: int) -> None:
    """A condition that excludes no row of the slab gives up its place."""
    if count_common(work.slab, work.meets[k]) == count_common(work.slab, work.slab):
        open_up(problem.index, box, k)
        copy(problem.index.everyone, work.meets[k])


@helper
def move_faces(
    problem: Problem, work: Scratch, unit: int, gamma: float, box: np.ndarray, k: int
) -> tuple[bool, float]:
    """Move each face of covariate k. Returns whether the condition changed, and the gain."""
    index, search_limit = problem.index, work.search_limit
    p, ranks, own = len(index.ranks), index.ranks[k], index.codes[k, unit]
    whole = own >= ranks or count_common(work.slab, work.slab) <= _SMALL_SLAB
    if whole:
        search_limit[k], search_limit[p + k] = 0, ranks - 1
        in_sight = work.slab
    else:
        copy(box, search_limit)
        meets, in_sight = work.meets[k], work.in_sight
        for i in range(len(meets)):
            work.unreached[i] = work.rewarding[i] & ~meets[i]
        outside = list_common(work.slab, work.unreached, work.rows)
        if outside:
            stretch(index, search_limit, k, work.rows[:outside])
            rows_meeting(index, search_limit, k, in_sight)
        else:
            in_sight = meets
    seen = _tally(problem, work, unit, gamma, k, list_common(work.slab, in_sight, work.rows))
    codes = work.codes[:seen]
    low, high = box[k], box[p + k]
    # A move must gain more than rounding, or the search could cycle.
    gain = _best_condition(problem, work, own, ROUNDING * gamma, box, k, codes)
    for code in codes:
        work.cost_at[code], work.matches_at[code] = 0.0, 0
    return gain > 0 or low != box[k] or high != box[p + k], gain


@helper
def _tally(problem: Problem, work: Scratch, unit: int, gamma: float, k: int, count: int) -> int:
    """Sum the first rows of `work.rows` by code, and list those codes in `work.codes`."""
    codes, points, t = problem.index.codes[k], problem.points, problem.t
    cost_at, matches_at, seen, rows = work.cost_at, work.matches_at, work.codes_seen, work.rows
    arm = t[unit]
    mark(seen, codes[unit])  # the faces move out from it, and a new unit is not among the rows
    for i in range(count):
        row = rows[i]
        code = codes[row]
        cost_at[code] += distance(points, unit, row) - gamma
        matches_at[code] += t[row] ^ arm
        mark(seen, code)
    distinct = problem.index.code_start[k + 1] - problem.index.code_start[k] - 1
    seen = seen[: (distinct + 63) // 64]
    count = list_common(seen, seen, work.codes)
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
    index, cost_at, matches_at = problem.index, work.cost_at, work.matches_at
    p, ranks = len(index.ranks), index.ranks[k]
    first_switch = index.switch_start[k] - ranks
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
        # Stop just short of the next row: the widest such face shows the other faces most rows.
        if problem.limited[k]:
            box[face] = codes[best]
        elif best + direction == end:
            box[face] = work.search_limit[face]
        else:
            box[face] = codes[best + direction] - direction
    return gain
