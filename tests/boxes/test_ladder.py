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


def test_a_box_is_not_stuck_at_its_fewest_matches_between_two_rungs():
    assert typical_noise(8_000) < 1.5 * typical_noise(2_000)


def test_boxes_follow_a_pattern_that_no_covariate_shows_alone():
    rng = np.random.default_rng(2)
    x, t = rng.normal(size=(3000, 3)), rng.random(3000) < 0.5
    signs = np.sign(x[:, 0] * x[:, 1])
    points = signs[:, None] + rng.normal(0, 0.1, (3000, 3))
    problem = make_problem(make_index(x, np.zeros(3, bool)), points, t, 3, np.full(3, np.inf))
    solved = solve_fast(problem, np.arange(60), GammaRule(np.nan, 1.0, 1.0, 1.0, 0.1, 0.03))
    groups = [members(problem.index, box) for box in solved.boxes]
    assert np.mean([(signs[rows] == signs[u]).mean() for u, rows in enumerate(groups)]) > 0.9
    assert np.median([len(rows) for rows in groups]) > 200
