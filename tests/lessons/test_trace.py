"""The recorded steps are the solver's own."""

from itertools import pairwise

import numpy as np
import pytest

from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index
from ahb.boxes.problem import make_problem, objective
from ahb.boxes.solve import solve_one
from ahb.boxes.trace import follow_growth, trace_fast

GAMMA = 1.2
RULE = GammaRule(GAMMA, 1.0, 1.0, 1.0, 0.1, 0.03)
UNITS = range(0, 200, 8)


def problem_of(mixed, max_width=np.inf):
    rng = np.random.default_rng(3)
    x, t = rng.random((200, 3)), rng.random(200) < 0.4
    points = np.column_stack([4 * x[:, 0] ** 2, 2 * x[:, 1] + x[:, 2], np.zeros(200)])
    if mixed:
        x[:, 2] = (3 * x[:, 2]).astype(int)
        x[rng.random(200) < 0.2, 1] = np.nan
    index = make_index(x, np.array([False, False, mixed]))
    return make_problem(index, points, t, 6, np.full(3, float(max_width)))


def value(problem, unit, rows):
    return objective(problem.points, unit, GAMMA, rows)


def is_feasible(problem, unit, rows):
    return unit in rows and (problem.t[rows] != problem.t[unit]).sum() >= problem.min_matches


@pytest.mark.parametrize("mixed", [False, True])
def test_a_box_grows_then_improves_and_ends_as_the_solvers(mixed):
    problem, kinds = problem_of(mixed), []
    for unit in UNITS:
        steps = trace_fast(problem, unit, RULE)
        groups = [set(step.rows) for step in steps]
        assert groups[0] == {unit}
        assert groups[-1] == set(solve_one(problem, unit, RULE).members(unit))
        for (before, held), (step, holds) in pairwise(zip(steps, groups, strict=True)):
            if step.kind == "grow":
                assert held < holds
                assert not is_feasible(problem, unit, before.rows)
            else:
                assert is_feasible(problem, unit, step.rows)
                assert value(problem, unit, step.rows) < value(problem, unit, before.rows)
        kinds += [step.kind for step in steps]
    assert kinds.count("grow") > len(UNITS) < kinds.count("move")


def test_one_face_moves_at_a_time_until_none_can_gain():
    problem, x = problem_of(False), np.random.default_rng(3).random((200, 3))
    for unit in UNITS[:6]:
        steps = list(follow_growth(problem, unit, GAMMA))
        for before, step in pairwise(steps):
            if step.kind == "move":
                assert set(map(tuple, np.argwhere(before.bounds != step.bounds))) <= {step.face}
        reached = value(problem, unit, steps[-1].rows)
        for k, side, row in np.ndindex(3, 2, 200):
            bounds = steps[-1].bounds.copy()
            bounds[k, side] = x[row, k]
            rows = np.flatnonzero(((bounds[:, 0] <= x) & (x <= bounds[:, 1])).all(axis=1))
            assert (
                not is_feasible(problem, unit, rows) or value(problem, unit, rows) > reached - 1e-8
            )


def test_a_unit_without_a_box_has_no_steps():
    assert trace_fast(problem_of(False, max_width=0), 0, RULE) == []
