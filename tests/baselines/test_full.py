import time

import numpy as np
import pytest
from scipy.optimize import linprog

from ahb.baselines.full import full_matching


def least_total_distance(score, t):
    """Over every treated-control pair: the cheapest links that touch each unit."""
    distances = np.abs(score[t][:, None] - score[~t])
    n1, n0 = distances.shape
    touches = np.vstack([np.kron(np.eye(n1), np.ones(n0)), np.kron(np.ones(n1), np.eye(n0))])
    return linprog(distances.ravel(), A_ub=-touches, b_ub=-np.ones(n1 + n0), bounds=(0, 1)).fun


@pytest.mark.parametrize("tied", [False, True])
def test_full_matching_reaches_the_linear_programs_optimum(tied):
    rng = np.random.default_rng(0)
    for seed in range(100):
        n = rng.integers(2, 50)
        t = np.append([True, False], rng.random(n - 2) < rng.uniform(0.1, 0.9))
        score = rng.normal(size=n) + rng.uniform(0, 3) * t
        score = score.round() if tied else score
        strata, total = full_matching(score, t, seed), 0
        for stratum in np.unique(strata):
            treated, control = (score[(strata == stratum) & arm] for arm in (t, ~t))
            assert min(len(treated), len(control)) == 1
            total += np.abs(treated[:, None] - control).sum()
        assert total == pytest.approx(least_total_distance(score, t), abs=1e-6)


def test_full_matching_scales():
    rng, started = np.random.default_rng(0), time.process_time()
    t = rng.random(100_000) < 0.5
    strata = full_matching(rng.normal(size=len(t)) + t, t, 0)
    assert time.process_time() - started < 5
    assert (np.minimum(np.bincount(strata, t), np.bincount(strata, ~t)) == 1).all()
