"""Sums over the groups of many boxes. No list of members is kept: each comes from its bounds."""

import numpy as np

from ahb.boxes.bits import holds, list_common, row_buffer, unsigned
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.index import RankIndex, hull, is_open, rows_inside, stretch
from ahb.boxes.references import by_reference


@kernel
def group_sums(index: RankIndex, boxes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each box, the sums over its rows of each column of `values`."""
    index = by_reference(index)
    condition, inside = np.empty_like(index.everyone), np.empty_like(index.everyone)
    rows = row_buffer(len(values))
    sums = np.zeros((len(boxes), values.shape[1]))
    for b in range(len(boxes)):
        rows_inside(index, boxes[b], condition, inside)
        total = sums[b]
        for row in rows[: list_common(inside, inside, rows)]:
            for column in range(len(total)):
                total[column] += values[unsigned(row), column]
    return sums


@kernel
def match_weights(
    index: RankIndex, boxes: np.ndarray, matches: np.ndarray, totals: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Each box shares its total among its rows in the set `matches`, by their sizes."""
    index = by_reference(index)
    condition, inside = np.empty_like(index.everyone), np.empty_like(index.everyone)
    rows = row_buffer(index.codes.shape[1])
    weights = np.zeros(index.codes.shape[1])
    for b in range(len(boxes)):
        rows_inside(index, boxes[b], condition, inside)
        count, size = list_common(inside, matches, rows), 0.0
        for row in rows[:count]:
            size += sizes[row]
        for row in rows[:count]:
            weights[row] += totals[b] * sizes[row] / size
    return weights


@kernel
def tightened(index: RankIndex, boxes: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The same groups, with the bounds at their own extremes or the unit's."""
    index = by_reference(index)
    condition, inside = np.empty_like(index.everyone), np.empty_like(index.everyone)
    rows = row_buffer(index.codes.shape[1])
    out, ends = np.empty_like(boxes), np.empty(2, np.int32)
    for b in range(len(boxes)):
        rows_inside(index, boxes[b], condition, inside)
        count, ends[0] = list_common(inside, inside, rows), units[b]
        hull(index, ends[:1], out[b])
        for k in range(len(index.ranks)):
            found = _find_ends(index, boxes[b], k, inside, count // 2, ends)
            stretch(index, out[b], k, ends if found else rows[:count])
    return out


@helper
def _find_ends(
    index: RankIndex, box: np.ndarray, k: int, inside: np.ndarray, steps: int, ends: np.ndarray
) -> bool:
    """Walk in from both faces to the first members, which a large group has within a few steps."""
    if steps == 0 or index.switch_start[k] < index.switch_start[k + 1]:
        return False
    below, by_code = index.rows_below[index.code_start[k] :], index.by_code[k]
    low, high = below[box[k]], below[box[len(index.ranks) + k] + 1] - 1
    for _ in range(steps):
        ends[0], ends[1] = by_code[low], by_code[high]
        has_low, has_high = holds(inside, ends[0]), holds(inside, ends[1])
        if has_low and has_high:
            return True
        low, high = low + (not has_low), high - (not has_high)
    return False


@kernel
def open_covariates(index: RankIndex, boxes: np.ndarray) -> np.ndarray:
    """Boxes by covariates: whether the box asks nothing of it."""
    index = by_reference(index)
    out = np.empty((len(boxes), len(index.ranks)), np.bool_)
    for b in range(len(boxes)):
        for k in range(len(index.ranks)):
            out[b, k] = is_open(index, boxes[b], k)
    return out
