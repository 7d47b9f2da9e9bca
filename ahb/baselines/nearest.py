"""Nearest-neighbour matching with replacement. Equally near rows share the match."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from ahb.baselines.links import Links
from ahb.errors import InputError

MOST_PAIRS = 10**9
MOST_TREE_COLUMNS = 6  # above it, a tree is no quicker than comparing every pair
_MOST_TIED_CELLS = 16


def nearest_on_score(score: np.ndarray, seeks: np.ndarray) -> Links:
    distinct, place = np.unique(score, return_inverse=True)
    return nearest(distinct[:, None], place, seeks)


def nearest(points: np.ndarray, place: np.ndarray, seeks: np.ndarray) -> Links:
    """Row i lies at `points[place[i]]`. The rows of the mask `seeks` are matched to the rest."""
    asked, seeker_cells = np.unique(place[seeks], return_inverse=True)
    offered, pool_cells, sizes = np.unique(place[~seeks], return_inverse=True, return_counts=True)
    ours, theirs, columns = points[asked], points[offered], points.shape[1]
    use_tree = columns <= MOST_TREE_COLUMNS
    if not use_tree and len(ours) * len(theirs) > MOST_PAIRS:
        raise InputError(
            f"It would compare {len(ours) * len(theirs):,} pairs of rows on {columns} columns. "
            f"Above {MOST_TREE_COLUMNS} columns the limit is {MOST_PAIRS:,} pairs. Use a sample."
        )
    count = min(len(theirs), 2 if columns == 1 else _MOST_TIED_CELLS)
    search = NearestNeighbors(n_neighbors=count, algorithm="kd_tree" if use_tree else "brute")
    found = search.fit(theirs).kneighbors(ours, return_distance=False)
    # The brute search's own distances are too coarse to tell ties.
    distances = np.column_stack([np.linalg.norm(theirs[k] - ours, axis=1) for k in found.T])
    tied = distances <= distances.min(axis=1, keepdims=True) * (1 + 1e-9)
    cell, rank = np.nonzero(tied)
    share = 1 / (tied * sizes[found]).sum(axis=1)
    shares = csr_array((share[cell], (cell, found[cell, rank])), shape=(len(ours), len(theirs)))
    return Links(np.flatnonzero(seeks), seeker_cells, np.flatnonzero(~seeks), pool_cells, shares)
