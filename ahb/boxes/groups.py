"""Sums over the groups of many boxes. No list of members is kept: each comes from its bounds."""

import numpy as np

from ahb.boxes.bits import list_common, row_buffer
from ahb.boxes.compiler import kernel
from ahb.boxes.grid import Grid, hull, select_all


@kernel
def group_sums(grid: Grid, boxes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each box, the sums over its rows of each column of `values`."""
    spare, inside = np.empty_like(grid.everyone), np.empty_like(grid.everyone)
    rows = row_buffer(len(values))
    sums = np.zeros((len(boxes), values.shape[1]))
    for b in range(len(boxes)):
        select_all(grid, boxes[b], spare, inside)
        total = sums[b]
        for row in rows[: list_common(inside, inside, rows)]:
            for column in range(len(total)):
                total[column] += values[row, column]
    return sums


@kernel
def match_weights(grid: Grid, boxes: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """Each box shares a weight of 1 equally among its rows in the set `matches`."""
    spare, inside = np.empty_like(grid.everyone), np.empty_like(grid.everyone)
    rows = row_buffer(grid.codes.shape[1])
    weights = np.zeros(grid.codes.shape[1])
    for box in boxes:
        select_all(grid, box, spare, inside)
        count = list_common(inside, matches, rows)
        for row in rows[:count]:
            weights[row] += 1 / count
    return weights


@kernel
def tightened(grid: Grid, boxes: np.ndarray) -> np.ndarray:
    """The same groups, with the bounds at their own extremes."""
    spare, inside = np.empty_like(grid.everyone), np.empty_like(grid.everyone)
    rows = row_buffer(grid.codes.shape[1])
    out = np.empty_like(boxes)
    for b in range(len(boxes)):
        select_all(grid, boxes[b], spare, inside)
        hull(grid, rows[: list_common(inside, inside, rows)], out[b])
    return out


def meets(grid: Grid, boxes: np.ndarray, row: int) -> np.ndarray:
    """Which of the boxes hold a row."""
    p = len(grid.ranks)
    inside = np.ones(len(boxes), bool)
    for k, code in enumerate(grid.codes[:, row]):
        if code < grid.ranks[k]:
            inside &= (boxes[:, k] <= code) & (code <= boxes[:, p + k])
        else:
            inside &= boxes[:, grid.switch_start[k] + code - grid.ranks[k]] == 1
    return inside


def shares_admitted(grid: Grid, boxes: np.ndarray) -> np.ndarray:
    """Boxes by covariates: the share of all rows that each condition alone lets in."""
    p, n = grid.codes.shape
    admitted = np.empty((len(boxes), p))
    for k, ranks in enumerate(grid.ranks):
        below = grid.rows_below[grid.code_start[k] : grid.code_start[k + 1]]
        switches = boxes[:, grid.switch_start[k] : grid.switch_start[k + 1]]
        in_range = np.maximum(below[boxes[:, p + k] + 1] - below[boxes[:, k]], 0)
        admitted[:, k] = in_range + switches @ np.diff(below[ranks:])
    return admitted / n
