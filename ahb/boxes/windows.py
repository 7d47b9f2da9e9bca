"""Whether a unit has any box within the largest widths, where the local search found none.

It has one exactly if some *window*, of the full width on each limited covariate and open on the
rest, holds `min_matches` matches. Counting alone settles that far sooner than `exact` does.

On each covariate a window has a few *places* worth trying, and a match is inside at a run of them.
A node of the search is a range of places on each covariate. For its bound, each match is charged
to the one covariate that most often shuts it out, and each covariate takes its cheapest place.
"""

from typing import NamedTuple

import numpy as np

from ahb.boxes.bits import copy
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.exact import ROWS_PER_NODE
from ahb.boxes.faces import allowed_box, allowed_rows
from ahb.boxes.gamma import GammaRule
from ahb.boxes.ladder import Solved, solve_from
from ahb.boxes.problem import Problem

_FOUND, _RULED_OUT, _STOPPED = range(3)


class _Runs(NamedTuple):
    """Matches by covariates: the first and the last place at which the match is inside."""

    first: np.ndarray
    last: np.ndarray


def solve_windows(
    problem: Problem, focal: np.ndarray, start: Solved, rule: GammaRule, max_nodes: int
) -> Solved:
    """Give each unit a box at its gamma, or an infinite bound, unless the nodes run out."""
    out, found = Solved(*(array.copy() for array in start)), np.zeros(len(focal), bool)
    for u, unit in enumerate(focal.tolist()):
        ending = _find_window(problem, unit, max_nodes, out.boxes[u])
        found[u] = ending == _FOUND
        if ending == _RULED_OUT:
            out.bound[u] = np.inf
    out.put(found, solve_from(problem, focal[found], out.take(found), rule))
    return out


def _find_window(problem: Problem, unit: int, max_nodes: int, box: np.ndarray) -> int:
    index, p = problem.index, len(problem.limited)
    rows = allowed_rows(problem, unit)
    matches = rows[problem.t[rows] != problem.t[unit]]
    sliding = np.flatnonzero(problem.limited & (index.codes[:, unit] < index.ranks))
    runs = _Runs(*np.empty((2, len(matches), len(sliding)), np.int32))
    windows = []
    for d, k in enumerate(sliding):
        own, codes = index.codes[k, unit], index.codes[k, matches]
        # A window loses nothing by sliding up until it starts at a match or at the unit.
        lows = np.unique(np.append(codes[codes < own], own))
        highs = problem.highest_from[index.code_start[k] + lows]
        runs.first[:, d] = np.searchsorted(highs, codes)
        runs.last[:, d] = np.searchsorted(lows, codes, "right") - 1
        windows.append((lows, highs))
    places = np.array([len(lows) - 1 for lows, _ in windows], np.int32)
    ending = _search(runs, problem.min_matches, max_nodes, places)
    if ending == _FOUND:
        box[:] = allowed_box(problem, unit)
        for k, (lows, highs), place in zip(sliding, windows, places, strict=True):
            box[k], box[p + k] = lows[place], highs[place]
    return ending


@kernel
def _search(runs: _Runs, wanted: int, max_nodes: int, places: np.ndarray) -> int:
    """`places` are each covariate's last. Those of a window that is found are written to it."""
    count, sliding = runs.first.shape
    most = 0
    for place in places:
        most = max(most, place)
    room = 32 * sliding + 2  # each level halves one range
    lows, highs = np.zeros((room, sliding), np.int32), np.zeros((room, sliding), np.int32)
    rows, alive = np.arange(count), np.full(room, count)
    lost, doubtful = np.zeros((sliding, most + 2), np.int32), np.zeros(sliding, np.int32)
    cheapest, per_place = np.zeros(sliding, np.int32), np.zeros(sliding)
    copy(places, highs[0])
    top, work = 0, 0
    while top >= 0:
        if work >= max_nodes * ROWS_PER_NODE:
            return _STOPPED
        low, high = lows[top], highs[top]
        work += ROWS_PER_NODE + alive[top]
        alive[top], sure = _charge(runs, rows[: alive[top]], low, high, per_place, lost, doubtful)
        if sure >= wanted:
            copy(low, places)
            return _FOUND
        slack = alive[top] - wanted
        for d in range(sliding):
            cheapest[d] = low[d] + np.argmin(lost[d, low[d] : high[d] + 1])
            slack -= lost[d, cheapest[d]]
        if slack < 0:
            top -= 1
            continue
        for d in range(sliding):
            while lost[d, low[d]] > lost[d, cheapest[d]] + slack:
                low[d] += 1
            while lost[d, high[d]] > lost[d, cheapest[d]] + slack:
                high[d] -= 1
        d = int(np.argmax(doubtful))
        if low[d] < high[d]:
            copy(low, lows[top + 1])
            copy(high, highs[top + 1])
            middle, alive[top + 1] = (low[d] + high[d]) // 2, alive[top]
            if cheapest[d] <= middle:
                highs[top + 1, d], low[d] = middle, middle + 1
            else:
                lows[top + 1, d], high[d] = middle + 1, middle
            top += 1
    return _RULED_OUT


@helper
def _charge(
    runs: _Runs,
    rows: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    per_place: np.ndarray,
    lost: np.ndarray,
    doubtful: np.ndarray,
) -> tuple[int, int]:
    """Move the matches that a node can hold to the front. Count them, and those it must hold.

    `lost` gets the matches charged at each place, and `doubtful` those charged to each covariate.
    """
    for d in range(len(low)):
        doubtful[d], per_place[d] = 0, 1 / (high[d] - low[d] + 1)
        for place in range(low[d], high[d] + 2):
            lost[d, place] = 0
    kept, sure = 0, 0
    for i in range(len(rows)):
        row, largest_share, charged = rows[i], 0.0, 0
        reachable = True
        for d in range(len(low)):
            first, last = max(runs.first[row, d], low[d]), min(runs.last[row, d], high[d])
            reachable &= first <= last
            share = (first - low[d] + high[d] - last) * per_place[d]
            if share > largest_share:
                largest_share, charged = share, d
        if not reachable:
            continue
        rows[i], rows[kept] = rows[kept], row
        kept += 1
        if largest_share == 0:
            sure += 1
            continue
        doubtful[charged] += 1
        lost[charged, low[charged]] += 1
        lost[charged, max(runs.first[row, charged], low[charged])] -= 1
        lost[charged, min(runs.last[row, charged], high[charged]) + 1] += 1
    for d in range(len(low)):
        for place in range(low[d], high[d]):
            lost[d, place + 1] += lost[d, place]
    return kept, sure
