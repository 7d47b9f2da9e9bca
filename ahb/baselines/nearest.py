"""Nearest-neighbour matching with replacement. Equally near rows share the match."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from ahb.errors import InputError
from ahb.matching.cells import Links

MOST_PAIRS = 10**9
MOST_TREE_COLUMNS = 6  # above it, a tree is no quicker than comparing every pair
_MOST_TIED_CELLS = 128


def nearest_on_score(score: np.ndarray, is_focal: np.ndarray) -> Links:
    distinct, place = np.unique(score, return_inverse=True)
    return nearest(distinct[:, None], place, is_focal)


def nearest(points: np.ndarray, place: np.ndarray, is_focal: np.ndarray) -> Links:
    """Row i lies at `points[place[i]]`. The rows of the mask `is_focal` are matched to the rest."""
    asked, focal_cells = np.unique(place[is_focal], return_inverse=True)
    offered, pool_cells, sizes = np.unique(
        place[~is_focal], return_inverse=True, return_counts=True
    )
    ours, theirs, columns = points[asked], points[offered], points.shape[1]
    use_tree = columns <= MOST_TREE_COLUMNS
    if not use_tree and len(ours) * len(theirs) > MOST_PAIRS:
        raise InputError(
            f"It would compare {len(ours) * len(theirs):,} pairs of rows on {columns} columns. "
            f"Above {MOST_TREE_COLUMNS} columns the limit is {MOST_PAIRS:,} pairs. Use a sample."
        )
    search = NearestNeighbors(algorithm="kd_tree" if use_tree else "brute").fit(theirs)
    cells, matches, pending, count = [], [], np.arange(len(ours)), 2
    while len(pending):
        found = search.kneighbors(ours[pending], min(count, len(theirs)), return_distance=False)
        # The brute search's own distances are too coarse to tell ties.
        gaps = np.column_stack([np.linalg.norm(theirs[k] - ours[pending], axis=1) for k in found.T])
        tied = gaps <= gaps.min(axis=1, keepdims=True) * (1 + 1e-9)
        may_have_more = tied.all(axis=1) & (count < min(len(theirs), _MOST_TIED_CELLS))
        line, rank = np.nonzero(tied & ~may_have_more[:, None])
        cells.append(pending[line])
        matches.append(found[line, rank])
        pending, count = pending[may_have_more], 4 * count
    cell, match = np.concatenate(cells), np.concatenate(matches)
    share = 1 / np.bincount(cell, sizes[match])
    shares = csr_array((share[cell], (cell, match)), shape=(len(ours), len(theirs)))
    return Links(
        np.flatnonzero(is_focal), focal_cells, np.flatnonzero(~is_focal), pool_cells, shares
    )
