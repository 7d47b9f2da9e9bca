"""The choice of gamma in a large table."""

import numpy as np

import ahb
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index, members
from ahb.boxes.ladder import solve_fast
from ahb.boxes.problem import make_problem


def typical_noise(rows):
    """The median SD that noise gives a unit's effect, where all ten covariates matter."""
    table = ahb.simulate("weak", rows)
    x, t = table.filter(regex="^x").to_numpy(), table["t"].to_numpy(bool)
    points = np.repeat(table[["true_y0"]].to_numpy(), 3, axis=1)
    index = make_index(x, np.zeros(10, bool))
    problem = make_problem(index, points, t, 3, np.full(10, np.inf))
    solved = solve_fast(
        problem, np.flatnonzero(t)[:40], GammaRule(np.nan, 1.0, 1.0, 0.5, 0.1, 0.03)
    )
    arms = [np.bincount(t[members(index, box)]) for box in solved.boxes]
    return np.median(np.sqrt((1 / np.array(arms)).sum(axis=1)))


def test_more_rows_do_not_make_the_groups_noisier():
    assert typical_noise(40_000) < 1.5 * typical_noise(2_000)
