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
    subtract,
    unsigned,
)
from ahb.boxes.compiler import helper
from ahb.boxes.index import is_open, open_up, rows_meeting, stretch
from ahb.boxes.problem import (
    ROUNDING,
    Problem,
    distance,
    first_at_least,
    is_spare,
    objective,
    shorten,
    too_wide,
)

# A slab this small is read whole. In a larger one, a face looks no farther than the last
# rewarding row.
_SMALL_SLAB = 96
# A sweep gives new conditions only to this many of the most important covariates.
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
    cost_to: np.ndarray  # per code last tallied, and one more: the sum over those before it
    matches_to: np.ndarray
    codes_seen: np.ndarray  # bits over codes
    search_limit: np.ndarray  # a box: how far out the faces look
    start: np.ndarray  # a box: where polishing starts its next search
    order: np.ndarray  # covariates, the most important first
    swept: np.ndarray  # those of them whose faces may move


def make_scratch(problem: Problem) -> Scratch:
    (p, n), words = problem.index.codes.shape, len(problem.index.everyone)
    sets = ["allowed", "candidates", "rewarding", "inside", "slab", "in_sight", "unreached"]
    sets += ["trial", "condition"]
    codes = int(np.diff(problem.index.code_start).max())  # a sample may have more than it has rows
    return Scratch(
        **{name: np.zeros(words, np.uint64) for name in sets},
        meets=np.zeros((p, words), np.uint64),
        meets_later=np.zeros((p, words), np.uint64),
        rows=row_buffer(n),
        distances=np.zeros(n + 1),
        codes=row_buffer(codes),
        codes_seen=np.zeros(codes // 64 + 1, np.uint64),
        cost_to=np.zeros(codes + 1),
        matches_to=np.zeros(codes + 1, np.int32),
        cost_at=np.zeros(codes),
        matches_at=np.zeros(codes, np.int32),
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
    whole = own >= ranks or is_open(index, box, k)
    whole = whole or count_common(work.slab, work.slab) <= _SMALL_SLAB
    if whole:
        search_limit[k], search_limit[p + k] = 0, ranks - 1
        in_sight = work.slab
    else:
        copy(box, search_limit)
        meets, in_sight = work.meets[k], work.in_sight
        subtract(work.rewarding, meets, work.unreached)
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
    return gain > 0 or low != box[k] or high != box[p + k], gain


@helper
def _tally(problem: Problem, work: Scratch, unit: int, gamma: float, k: int, count: int) -> int:
    """Sum the first rows of `work.rows` by code, into `work.codes` and the running sums."""
    codes, points, t = problem.index.codes[k], problem.points, problem.t
    cost_at, matches_at, seen, rows = work.cost_at, work.matches_at, work.codes_seen, work.rows
    arm = t[unit]
    mark(seen, codes[unit])  # the faces move out from it, and a new unit is not among the rows
    for i in range(count):
        row = unsigned(rows[i])
        code = unsigned(codes[row])
        cost_at[code] += distance(points, unit, row) - gamma
        matches_at[code] += t[row] ^ arm
        mark(seen, code)
    distinct = problem.index.code_start[k + 1] - problem.index.code_start[k] - 1
    seen = seen[: (distinct + 63) // 64]
    count = list_common(seen, seen, work.codes)
    for i in range(len(seen)):
        seen[i] = 0
    cost, matches, cost_to, matches_to = 0.0, 0, work.cost_to, work.matches_to
    for i, signed in enumerate(work.codes[:count]):
        code = unsigned(signed)
        cost, matches = cost + cost_at[code], matches + matches_at[code]
        cost_to[i + 1], matches_to[i + 1] = cost, matches
        cost_at[code], matches_at[code] = 0.0, 0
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
    index, cost_to, matches_to = problem.index, work.cost_to, work.matches_to
    p, ranks = len(index.ranks), index.ranks[k]
    first_switch = index.switch_start[k] - ranks
    ranked, start = first_at_least(codes, np.int32(ranks)), first_at_least(codes, own)
    # The ranks inside are those from `low` to just before `high`.
    low = first_at_least(codes, box[k])
    high = max(low, first_at_least(codes, np.int32(box[p + k] + 1)))
    surplus = matches_to[high] - matches_to[low] - problem.min_matches
    for i in range(ranked, len(codes)):
        surplus += box[first_switch + codes[i]] * (matches_to[i + 1] - matches_to[i])

    gain = 0.0
    for i in range(ranked, len(codes)):
        sign = 1 - 2 * box[first_switch + codes[i]]
        change = sign * (cost_to[i + 1] - cost_to[i])
        extra = sign * (matches_to[i + 1] - matches_to[i])
        if codes[i] != own and change < -least_gain and surplus + extra >= 0:
            box[first_switch + codes[i]] += sign
            gain, surplus = gain - change, surplus + extra

    if own >= ranks:
        # The unit's value is missing, so the observed values are all in or all out.
        sign = -1 if box[k] <= box[p + k] else 1
        if sign * cost_to[ranked] < -least_gain and surplus + sign * matches_to[ranked] >= 0:
            box[k], box[p + k] = (0, ranks - 1) if sign == 1 else (ranks, -1)
            gain -= sign * cost_to[ranked]
        return gain

    # A face stands at a cut, which lies just before the code at its place.
    for face, outward, now, first, last in (
        (k, -1, low, start, 0),
        (p + k, 1, high, start + 1, ranked),
    ):
        while problem.limited[k] and last != first:
            code = codes[last - (outward > 0)]
            if not too_wide(problem, k, min(code, box[k]), max(code, box[p + k])):
                break
            last -= outward
        while first != now and outward * (matches_to[first] - matches_to[now]) + surplus < 0:
            first += outward
        best, lowest = now, outward * cost_to[now] - least_gain
        for cut in range(first, last + outward, outward):
            cost = outward * cost_to[unsigned(cut)]
            best, lowest = cut if cost < lowest else best, min(cost, lowest)
        gain += outward * (cost_to[now] - cost_to[best])
        surplus += outward * (matches_to[best] - matches_to[now])
        # Stop just short of the next row: the widest such face shows the other faces most rows.
        if problem.limited[k]:
            box[face] = codes[best - (outward > 0)]
        elif best == last:
            box[face] = work.search_limit[face]
        else:
            box[face] = codes[best - (outward < 0)] - outward
    return gain
