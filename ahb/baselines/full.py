"""Optimal full matching on a score.

A full matching of least total distance is a cheapest set of treated-control links that touches
every unit. Linking each unit to its nearest neighbour touches all. One link can serve both of its
ends in place of their own two, and the links that save most that way are an assignment problem.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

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
    left, right, saving = left[saving > 0], right[saving > 0], saving[saving > 0]

    treated, control = np.where(arm[left], left, right), np.where(arm[left], right, left)
    # Every unit may instead take a column of its own, which saves nothing.
    options = hstack([csr_array((2 - saving / 2, (treated, control)), (n, n)), 2 * eye_array(n)])
    unit, partner = min_weight_full_bipartite_matching(csr_array(options))
    unit, partner = unit[partner < n], partner[partner < n]
    nearest[unit], nearest[partner] = partner, unit
    links = csr_array((np.ones(n), (np.arange(n), nearest)), (n, n))
    strata = np.empty(n, np.int64)
    strata[order] = connected_components(links, directed=False)[1]
    return strata
