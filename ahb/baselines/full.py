"""Optimal full matching on a score.

A full matching of least total distance is a cheapest set of treated-control links that touches
every unit. Linking each unit to its nearest neighbour touches all. One link can serve both of its
ends in place of their own two, so the task is to find the disjoint links that save most.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ahb.baselines.scores import shuffled_order


def full_matching(score: np.ndarray, t: np.ndarray, seed: int) -> np.ndarray:
    """Each row's stratum: one unit of either arm with one or more of the other."""
    n, order = len(score), shuffled_order(score, seed)
    arm = t[order]
    # Parting tied scores a little keeps them from chaining into one large stratum.
    x = (score[order] - score.min()) / (np.ptp(score) or 1) + np.arange(n) * (1e-9 / n)

    # On a line, the units form runs of one arm, and a best link only joins neighbouring runs.
    is_first = np.append(True, arm[1:] != arm[:-1])
    starts, run = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    ends = np.append(starts[1:], n)
    before, after = starts[run] - 1, ends[run]
    to_before = np.where(before >= 0, x - x[before], np.inf)
    to_after = np.where(after < n, x[after % n] - x, np.inf)
    nearest = np.where(to_before <= to_after, before, after)
    own_cost = np.minimum(to_before, to_after)

    # Links across one boundary cost the same however their ends are paired, so it is enough to
    # offer each unit its mirror image. That leaves under n candidates, not n squared.
    mirror = 2 * after - 1 - np.arange(n)
    left = np.flatnonzero(mirror < np.append(ends[1:], 0)[run])
    right = mirror[left]
    saving = own_cost[left] + own_cost[right] - (x[right] - x[left])
    taken = _best_disjoint(left, right, saving, n)
    nearest[left[taken]], nearest[right[taken]] = right[taken], left[taken]
    links = csr_array((np.ones(n), (np.arange(n), nearest)), (n, n))
    strata = np.empty(n, np.int64)
    strata[order] = connected_components(links, directed=False)[1]
    return strata


def _best_disjoint(left: np.ndarray, right: np.ndarray, saving: np.ndarray, n: int) -> list[int]:
    """The links that share no unit and save most. They form chains that run left to right.

    SciPy's sparse assignment solves this too, but takes half a minute at 100,000 units.
    """
    links = list(zip(left.tolist(), right.tolist(), saving.tolist(), strict=True))
    # The most that a chain can save up to a unit: at all, and leaving that unit free.
    best, free = [0.0] * n, [0.0] * n
    for start, end, saved in links:
        free[end], best[end] = best[start], max(best[start], free[start] + saved)
    taken, is_used = [], [False] * n
    for link, (start, end, _) in reversed(list(enumerate(links))):
        if not is_used[end] and best[end] > free[end]:
            is_used[start] = True
            taken.append(link)
    return taken
