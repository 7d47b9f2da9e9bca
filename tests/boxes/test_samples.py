"""Boxes that are placed on a sample of the rows."""

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.boxes.exact import solve_exact
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index, members
from ahb.boxes.ladder import solve_fast
from ahb.boxes.problem import make_problem, objective
from ahb.boxes.solve import solve_boxes
from ahb.settings import Settings

ROWS = 6000
RULE = GammaRule(np.nan, 1.0, 1.0, 1.0, 0.1, 0.03)
NO_LIMITS = np.full(6, np.inf)


def mixed_problem(max_width=NO_LIMITS):
    """A number, a count, a number with gaps, a category with a rare level, a flag and noise."""
    rng = np.random.default_rng(5)
    x = rng.random((ROWS, 6))
    x[:, 1], x[:, 3], x[:, 4] = rng.poisson(4, ROWS), rng.integers(0, 4, ROWS), x[:, 4] > 0.5
    points = np.column_stack([2 * x[:, 0] + x[:, 3] % 2, x[:, 1] / 4 + x[:, 2], x[:, 4] / 2])
    x[rng.random(ROWS) < 0.15, 2], x[:3, 3] = np.nan, 9
    index = make_index(x, np.arange(6) == 3)
    return x, make_problem(index, points, rng.random(ROWS) < 0.4, 3, max_width, 3)


def test_a_box_holds_the_same_sampled_rows_in_a_sample_as_in_the_table():
    _, problem = mixed_problem()
    assert [round(1 / sample.share) for sample in problem.samples] == [16, 4]
    boxes = solve_fast(problem, np.arange(40), RULE).boxes
    for sample in problem.samples:
        rows = np.sort(problem.neighbours.rows[sample.places])
        assert sample.problem.t.mean() == pytest.approx(problem.t.mean(), abs=0.005)
        coarse = sample.from_table(problem.index, boxes)
        for own, wide in zip(coarse, sample.to_table(problem.index, coarse), strict=True):
            inside = np.intersect1d(members(problem.index, wide), rows)
            assert np.array_equal(rows[members(sample.problem.index, own)], inside)


@pytest.mark.parametrize("limited", [False, True])
@pytest.mark.parametrize("gamma", [np.nan, 1.5])
def test_boxes_keep_every_limit_and_have_true_objectives_and_bounds(gamma, limited):
    widths = np.array([0.6, np.inf, np.inf, np.inf, 0, np.inf]) if limited else NO_LIMITS
    x, problem = mixed_problem(widths)
    units = np.arange(150)
    boxes = solve_boxes(problem, units, RULE._replace(fixed=gamma), Settings(solver="fast"))
    assert (boxes.restricted[:, np.isinf(widths)].sum(axis=1) <= 3).all()
    sizes = boxes.sums(np.ones(ROWS))[0]
    assert np.median(sizes) > 240  # so most were placed on a sample
    for unit in units:
        rows = boxes.members(unit)
        assert unit in rows and len(rows) == sizes[unit]
        assert (problem.t[rows] != problem.t[unit]).sum() >= 3
        assert (np.ptp(x[rows][:, [0, 4]], axis=0) <= widths[[0, 4]]).all()
        value = objective(problem.points, unit, boxes.gamma[unit], rows)
        assert boxes.objective[unit] == pytest.approx(value)
        costs = np.abs(problem.points - problem.points[unit]).sum(axis=1) - boxes.gamma[unit]
        allowed = (np.abs(x - x[unit])[:, [0, 4]] <= widths[[0, 4]]).all(axis=1)
        assert value - boxes.gap[unit] <= np.minimum(costs[allowed], 0).sum() + 1e-6


def test_a_box_from_a_sample_is_near_the_best_on_all_rows():
    rng = np.random.default_rng(1)
    x = rng.random((ROWS, 2))
    points = np.column_stack([x[:, 0] ** 2, x[:, 1], x.sum(axis=1) / 2])
    index = make_index(x, np.zeros(2, bool))
    problem = make_problem(index, points, rng.random(ROWS) < 0.5, 3, np.full(2, np.inf))
    fast = solve_fast(problem, np.arange(20), RULE._replace(fixed=0.5))
    best = solve_exact(problem, np.arange(20), fast, 10**7)
    assert best.objective == pytest.approx(best.bound)
    assert (fast.objective > best.objective).any()
    assert np.mean(fast.objective / best.objective) > 0.9


def test_a_units_box_does_not_depend_on_which_others_are_solved():
    _, problem = mixed_problem()
    together = solve_fast(problem, np.arange(30), RULE)
    for unit in (0, 7, 29):
        alone = solve_fast(problem, np.array([unit]), RULE)
        for own, shared in zip(alone, together, strict=True):
            assert np.array_equal(own[0], shared[unit])


def test_neither_row_order_nor_workers_change_a_large_match():
    table = ahb.simulate("friedman", 5000)

    def units(rows, n_jobs):
        known = rows["true_y0"], rows["true_y0"] + rows["true_effect"]
        covariates = ["x1", "x2", "x3", "x4"]
        return ahb.match(rows, "t", "y", covariates, predictions=known, n_jobs=n_jobs).units

    first, shuffled = units(table, 1), units(table.sample(frac=1, random_state=0), 2)
    assert len(first) > 2048  # several batches
    pd.testing.assert_frame_equal(first, shuffled.loc[first.index], check_exact=True)
