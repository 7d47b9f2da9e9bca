"""Which of a box's conditions its rule needs, and how telling each is."""

import numpy as np

from ahb.boxes.bits import copy, count_common, keep_common, list_common, row_buffer
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.index import RankIndex, rows_meeting
from ahb.boxes.problem import distance
from ahb.boxes.references import by_reference


@kernel
def condition_bearings(
    index: RankIndex,
    boxes: np.ndarray,
    restricted: np.ndarray,
    units: np.ndarray,
    points: np.ndarray,
) -> np.ndarray:
    """By how much each condition alone brings the rows' predictions nearer the unit's.

    NaN where the rule can do without it. The loosest conditions are left out first.
    """
    index = by_reference(index)
    p, n = index.by_code.shape
    meets, inside = np.empty((p, len(index.everyone)), np.uint64), np.empty_like(index.everyone)
    rows, unlike, admitted = row_buffer(n), np.empty(n), np.empty(p, np.int64)
    out = np.full((len(boxes), p), np.nan)
    for b, unit in enumerate(units):
        needed, total, conditions = restricted[b].copy(), 0.0, 0
        for row in range(n):
            unlike[row] = distance(points, unit, row)
            total += unlike[row]
        for k in range(p):
            admitted[k] = -1
            if needed[k]:
                conditions += 1
                rows_meeting(index, boxes[b], k, meets[k])
                admitted[k] = count_common(meets[k], meets[k])
        size = _meeting_all(index, meets, needed, inside)
        for _ in range(conditions):
            k = int(np.argmax(admitted))
            admitted[k], needed[k] = -1, False
            needed[k] = _meeting_all(index, meets, needed, inside) > size
            if needed[k]:
                count, within = list_common(meets[k], meets[k], rows), 0.0
                for row in rows[:count]:
                    within += unlike[row]
                out[b, k] = max(total / n - within / count, 0.0)
    return out


@helper
def _meeting_all(index: RankIndex, meets: np.ndarray, needed: np.ndarray, out: np.ndarray) -> int:
    copy(index.everyone, out)
    for k in range(len(needed)):
        if needed[k]:
            keep_common(out, meets[k])
    return count_common(out, out)
