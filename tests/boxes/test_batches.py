"""Many boxes are worked through in another order than their own, and each keeps its answers."""

import numpy as np
import pytest

from ahb.boxes.batches import nearby_order
from ahb.boxes.closest import Metric
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index
from ahb.boxes.problem import make_problem
from ahb.boxes.solve import solve_boxes
from ahb.settings import Settings


def test_each_of_several_batches_of_boxes_agrees_with_its_own_members():
    rng = np.random.default_rng(2)
    x, t, values = rng.random((3000, 2)), np.arange(3000) < 2200, rng.normal(size=3000)
    points = np.column_stack([x, x.sum(axis=1)])
    problem = make_problem(make_index(x, np.zeros(2, bool)), points, t, 3, np.full(2, np.inf))
    units, rule = np.flatnonzero(t), GammaRule(0.3, 1.0, 1.0, 1.0, 0.1, 0.03)
    assert not np.array_equal(nearby_order(x[units]), units)
    boxes, metric = (
        solve_boxes(problem, units, rule, Settings(solver="fast")),
        Metric(x, np.ones(2)),
    )
    [sums], closest = boxes.sums(values), boxes.closest(metric, t, np.ones(len(t)), 2)
    assert np.array_equal(closest.box, np.repeat(units, 2))
    weights = np.zeros(len(t))
    for unit in units:
        rows = boxes.members(unit)
        others = rows[~t[rows]]
        nearest = others[np.argsort(metric.distances(unit, others))[:2]]
        assert unit in rows and sums[unit] == pytest.approx(values[rows].sum())
        assert set(closest.row[2 * unit : 2 * unit + 2]) == set(nearest)
        weights[others] += 1 / len(others)
    assert boxes.shared_among(~t, np.ones(len(t)), np.ones(len(t))) == pytest.approx(weights)
