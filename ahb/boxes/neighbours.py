"""An index over predictions: the units within a distance, and the closest of the other arm."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ahb.boxes.bits import holds, unsigned
from ahb.boxes.compiler import helper

_BLOCK = 32  # rows
_REGION = 32  # blocks


class Neighbours(NamedTuple):
    """Rows in k-d tree order, cut into blocks and regions, so that a search skips distant ones."""

    rows: np.ndarray
    place: np.ndarray  # the inverse of `rows`; for a new unit, the place of a row near it
    origins: np.ndarray  # units by 3: where each one's searches start
    points: np.ndarray  # 3 by rows, in that order
    blocks: np.ndarray  # by lowest and highest, by 3: the corners of each one's predictions
    regions: np.ndarray


def make_neighbours(points: np.ndarray) -> Neighbours:
    return in_blocks(points, KDTree(points, leafsize=_BLOCK // 2).indices)


def in_blocks(points: np.ndarray, rows: np.ndarray) -> Neighbours:
    """`rows` are in tree order."""
    ordered = points[rows]
    return Neighbours(
        rows=rows.astype(np.int32),
        place=np.argsort(rows),
        origins=points,
        points=np.ascontiguousarray(ordered.T),
        blocks=_corners(ordered, _BLOCK),
        regions=_corners(ordered, _BLOCK * _REGION),
    )


def _corners(points: np.ndarray, size: int) -> np.ndarray:
    starts = np.arange(0, len(points), size)
    return np.stack([end.reduceat(points, starts) for end in (np.minimum, np.maximum)], axis=1)


@helper
def within(
    tree: Neighbours,
    unit: int,
    radius: float,
    among: np.ndarray,
    rows: np.ndarray,
    distances: np.ndarray,
) -> int:
    """List the rows of the set `among` within `radius` of the unit, and count them."""
    order, count = tree.rows, 0
    for region in range(len(tree.regions)):
        for block in range(region * _REGION, _end_of(tree, unit, radius, region)):
            if _reaches(tree, unit, radius, tree.blocks, block):
                for i in range(block * _BLOCK, min(len(order), (block + 1) * _BLOCK)):
                    row, distance = order[unsigned(i)], _distance(tree, unit, i)
                    rows[unsigned(count)], distances[unsigned(count)] = row, distance
                    count += (distance <= radius) & holds(among, row)
    return count


@helper
def all_rewards(tree: Neighbours, unit: int, gamma: float) -> float:
    """The sum of distance less gamma over the rows within gamma, which no box can beat."""
    total = 0.0
    for region in range(len(tree.regions)):
        for block in range(region * _REGION, _end_of(tree, unit, gamma, region)):
            if _reaches(tree, unit, gamma, tree.blocks, block):
                in_block = 0.0
                for i in range(block * _BLOCK, min(len(tree.rows), (block + 1) * _BLOCK)):
                    in_block += min(_distance(tree, unit, i) - gamma, 0.0)
                total += in_block
    return total


@helper
def _end_of(tree: Neighbours, unit: int, radius: float, region: int) -> int:
    """The block after a region's last, or 0 where the whole region is out of reach."""
    end = min(len(tree.blocks), (region + 1) * _REGION)
    return end * _reaches(tree, unit, radius, tree.regions, region)


@helper
def _reaches(tree: Neighbours, unit: int, radius: float, corners: np.ndarray, which: int) -> bool:
    nearest, origin = 0.0, tree.origins[unsigned(unit)]
    for d in range(3):
        low, high = corners[unsigned(which), 0, d], corners[unsigned(which), 1, d]
        nearest += max(low - origin[d], origin[d] - high, 0.0)
    return nearest <= radius


@helper
def _distance(tree: Neighbours, unit: int, place: int) -> float:
    points, origin, i = tree.points, tree.origins[unsigned(unit)], unsigned(place)
    return (
        abs(points[0, i] - origin[0])
        + abs(points[1, i] - origin[1])
        + abs(points[2, i] - origin[2])
    )


@helper
def closest(
    tree: Neighbours, unit: int, k: int, among: np.ndarray, rows: np.ndarray, distances: np.ndarray
) -> int:
    """List the k closest rows of `among`, and some more, and count them.

    The k-th closest is at k - 1, with nothing farther before it. `among` must hold k rows.
    """
    order, own = tree.rows, tree.place[unit]
    # Rows next to the unit in tree order are near it, so their k-th distance is a good radius.
    count = np.int64(0)
    for step in range(max(own + 1, len(order) - own)):
        for i in (own - step, own + step + 1):
            if 0 <= i < len(order) and holds(among, order[i]):
                rows[count], distances[count] = order[i], _distance(tree, unit, i)
                count += 1
        if count >= 2 * k + _BLOCK:
            break
    partition(rows, distances, count, k)
    count = within(tree, unit, distances[k - 1], among, rows, distances)
    partition(rows, distances, count, k)
    return count


@helper
def partition(rows: np.ndarray, distances: np.ndarray, count: int, k: int) -> None:
    """Move the k closest of the first `count` entries to the front, the k-th last, in place."""
    left, right = np.int64(0), count - 1
    while left < right:
        # Without a branch on each comparison, which would be mispredicted half of the time.
        pivot = distances[k - 1]
        below = _move_ahead(rows, distances, left, right + 1, pivot)
        if k <= below:
            right = below - 1
        else:
            left = _move_ahead(rows, distances, below, right + 1, np.nextafter(pivot, np.inf))
            if k <= left:
                return


@helper
def _move_ahead(rows: np.ndarray, distances: np.ndarray, first: int, end: int, limit: float) -> int:
    """Move the entries of a range that are under `limit` to its front. Returns where they end."""
    for place in range(first, end):
        i, j = unsigned(place), unsigned(first)
        row, distance = rows[i], distances[i]
        rows[i], distances[i] = rows[j], distances[j]
        rows[j], distances[j] = row, distance
        first += distance < limit
    return first
