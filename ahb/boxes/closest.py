"""The members of each box that are closest to its unit, by a distance that the caller shapes."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from ahb.boxes.batches import in_batches
from ahb.boxes.bits import list_common, pack, row_buffer, unsigned
from ahb.boxes.compiler import helper, kernel
from ahb.boxes.index import RankIndex, rows_inside
from ahb.boxes.references import by_reference

TIED = 1e-9  # distances closer than this differ by rounding alone
_LOOK_EVERY = 16  # columns; a branch after each one costs more than it saves


class Metric(NamedTuple):
    """The distance between two rows is the sum over columns of min(|difference|, cap)."""

    values: np.ndarray  # rows by columns
    caps: np.ndarray

    def distances(self, row: int, others: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(self.values[others] - self.values[row]), self.caps).sum(axis=1)


class Closest(NamedTuple):
    """One entry for each pair, in the order of the boxes."""

    box: np.ndarray  # its position
    row: np.ndarray
    distance: np.ndarray


def closest_members(
    index: RankIndex,
    boxes: np.ndarray,
    units: np.ndarray,
    order: np.ndarray,
    metric: Metric,
    t: np.ndarray,
    copies: np.ndarray,
    wanted: int,
) -> Closest:
    """The `wanted` closest of the other arm, and all that tie with the last of them.

    A row stands for `copies` identical ones, which is 0 for those that it stands for. The boxes are
    worked through in `order`.
    """
    pools = np.stack([pack((copies > 0) & (t != arm)) for arm in (False, True)])
    units, arms, copies = units.astype(np.int64), t.astype(np.int64), copies.astype(np.int64)

    def pairs_of(part: np.ndarray) -> list[Closest]:
        found, done, some = [], 0, (boxes[part], units[part])
        while done < len(part):
            # Ties may make any number of pairs, so the kernel stops when this has no room left.
            room = len(t) + min(wanted, len(t)) * (len(part) - done)
            out = Closest(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room))
            done, pairs = _fill(index, *some, metric, arms, pools, copies, wanted, done, out)
            box, row, distance = (column[:pairs].copy() for column in out)
            found.append(Closest(part[box], row, distance))
        return found

    parts = chain.from_iterable(in_batches(pairs_of, order))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    by_box = np.argsort(columns[0], kind="stable")
    return Closest(*(column[by_box] for column in columns))


@kernel
def _fill(
    index: RankIndex,
    boxes: np.ndarray,
    units: np.ndarray,
    metric: Metric,
    arms: np.ndarray,
    pools: np.ndarray,
    copies: np.ndarray,
    wanted: int,
    first: int,
    out: Closest,
) -> tuple[int, int]:
    """Returns the next box to do, and how many pairs were written."""
    index = by_reference(index)
    condition, inside = np.empty_like(index.everyone), np.empty_like(index.everyone)
    rows, distances, least = row_buffer(len(arms)), np.empty(len(arms)), np.empty(wanted)
    pairs = 0
    for b in range(first, len(boxes)):
        rows_inside(index, boxes[b], condition, inside)
        count = list_common(inside, pools[arms[units[b]]], rows)
        if pairs + count > len(out.row):
            return b, pairs
        least.fill(np.inf)
        for i in range(count):
            distances[i] = _distance(metric, units[b], rows[i], least[-1] + TIED)
            if distances[i] < least[-1]:
                for _ in range(min(copies[rows[i]], wanted)):
                    _insert(least, distances[i])
        for i in range(count):
            if distances[i] <= least[-1] + TIED:
                out.box[pairs], out.row[pairs], out.distance[pairs] = b, rows[i], distances[i]
                pairs += 1
    return len(boxes), pairs


@helper
def _distance(metric: Metric, i: int, j: int, too_far: float) -> float:
    """It stops adding once it is beyond `too_far`."""
    total, a, b = 0.0, metric.values[unsigned(i)], metric.values[unsigned(j)]
    for k in range(len(a)):
        total += min(abs(a[k] - b[k]), metric.caps[k])
        if k % _LOOK_EVERY == _LOOK_EVERY - 1 and total > too_far:
            break
    return total


@helper
def _insert(ascending: np.ndarray, value: float) -> None:
    """The largest drops out."""
    place = len(ascending) - 1
    if value < ascending[place]:
        while place and ascending[place - 1] > value:
            ascending[place] = ascending[place - 1]
            place -= 1
        ascending[place] = value
