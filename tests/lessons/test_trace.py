"""The recorded steps are the solver's own."""

from itertools import pairwise

import numpy as np
import pytest

from ahb.boxes.grid import make_grid, members
from ahb.boxes.ladder import GammaRule
from ahb.boxes.problem import make_problem, objective
from ahb.boxes.solve import solve_one
from ahb.boxes.trace import follow_growth, trace_fast

GAMMA = 1.2
RULE = GammaRule(GAMMA, 1.0, 1.0, 1.0, 0.1)
UNITS = range(0, 200, 8)


def problem_of(mixed, max_width=np.inf):
    rng = np.random.default_rng(3)
    x, t = rng.random((200, 3)), rng.random(200) < 0.4
    points = np.column_stack([4 * x[:, 0] ** 2, 2 * x[:, 1] + x[:, 2], np.zeros(200)])
    if mixed:
        x[:, 2] = (3 * x[:, 2]).astype(int)
        x[rng.random(200) < 0.2, 1] = np.nan
    grid = make_grid(x, np.array([False, False, mixed]))
    return make_problem(grid, points, t, 6, np.full(3, float(max_width)))


def value(problem, unit, box):
    return objective(problem.points, unit, GAMMA, members(problem.grid, box))


def is_feasible(problem, unit, box):
    rows = members(problem.grid, box)
    return unit in rows and (problem.t[rows] != problem.t[unit]).sum() >= problem.min_matches


@pytest.mark.parametrize("mixed", [False, True])
def test_a_box_grows_then_improves_and_ends_as_the_solvers(mixed):
    problem, kinds = problem_of(mixed), []
    for unit in UNITS:
        steps = trace_fast(problem, unit, RULE)
        groups = [set(members(problem.grid, step.box)) for step in steps]
        assert groups[0] == {unit}
        assert groups[-1] == set(members(problem.grid, solve_one(problem, unit, RULE).boxes[0]))
        for (before, held), (step, holds) in pairwise(zip(steps, groups, strict=True)):
            if step.kind == "grow":
                assert held < holds
                assert not is_feasible(problem, unit, before.box)
            else:
                assert is_feasible(problem, unit, step.box)
                assert value(problem, unit, step.box) < value(problem, unit, before.box)
        kinds += [step.kind for step in steps]
    assert kinds.count("grow") > len(UNITS) < kinds.count("move")


def test_one_face_moves_at_a_time_until_none_can_gain():
    problem = problem_of(False)
    for unit in UNITS[:6]:
        steps = list(follow_growth(problem, unit, GAMMA))
        for before, step in pairwise(steps):
            if step.kind == "move":
                assert set(np.flatnonzero(before.box != step.box)) <= {step.face}
        reached = value(problem, unit, steps[-1].box)
        for face, rank in np.ndindex(6, 200):
            box = steps[-1].box.copy()
            box[face] = rank
            assert not is_feasible(problem, unit, box) or value(problem, unit, box) > reached - 1e-8


def test_a_unit_without_a_box_has_no_steps():
    assert trace_fast(problem_of(False, max_width=0), 0, RULE) == []
