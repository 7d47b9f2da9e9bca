import shutil

import numpy as np
import pytest

from ahb import InputError
from ahb.boxes.box_set import BoxStatus
from ahb.boxes.index import make_index
from ahb.boxes.ladder import GammaRule
from ahb.boxes.problem import make_problem
from ahb.boxes.solve import check_solver, solve_boxes
from ahb.settings import Settings
from tests.boxes.enumeration import random_problem
from tests.needs import need


def solve(problem, units, gamma, **settings):
    rule = GammaRule(gamma, 1.0, 1.0, 1.0, 1.0)
    return solve_boxes(problem, units, rule, Settings(**{"n_jobs": 1} | settings), lambda *_: None)


def compare_with_enumeration(small, units, proves, **settings):
    """Returns how many optima held a costly row outside the hull of the rewarding ones."""
    problem = small.problem()
    solved = solve(problem, units, small.gamma, **settings)
    beyond_hull = 0
    for u, unit in enumerate(units):
        groups, costs = small.groups(unit), small.costs(unit)
        if not len(groups):
            assert solved.status[u] == BoxStatus.NO_BOX
            continue
        optimum = (groups @ costs).min()
        group = np.isin(np.arange(len(costs)), solved.members(unit))
        assert (groups == group).all(axis=1).any(), "not a feasible box"
        assert solved.objective[u] == pytest.approx(costs[group].sum(), abs=1e-9)
        assert solved.objective[u] - solved.gap[u] - 1e-7 <= optimum <= solved.objective[u] + 1e-9
        if proves:
            assert solved.objective[u] == pytest.approx(optimum, abs=1e-7)
            assert solved.status[u] == BoxStatus.OPTIMAL
        x = np.nan_to_num(small.x, nan=-1)
        beyond_hull += (x[group] > x[costs < 0].max(axis=0)).any()
    return beyond_hull


@pytest.mark.parametrize("limits", [False, True])
@pytest.mark.parametrize("solver", ["fast", "exact", "auto"])
def test_compiled_solvers_against_enumeration(solver, limits):
    beyond_hull = sum(
        compare_with_enumeration(
            random_problem(seed, limits), np.arange(4), solver != "fast", solver=solver
        )
        for seed in range(200)
    )
    assert beyond_hull > 50


@pytest.mark.parametrize("limits", [False, True])
def test_milp_equals_enumeration(limits):
    for seed in range(70):
        compare_with_enumeration(random_problem(seed, limits), np.arange(3), True, solver="milp")


def test_milp_with_another_pyomo_solver():
    need(shutil.which("glpsol"), "GLPK is not installed (Debian: apt install glpk-utils)")
    for seed in range(25):
        small = random_problem(seed, limits=seed % 3 == 0)
        compare_with_enumeration(small, np.arange(3), True, solver="milp", milp_solver="glpk")


def test_milp_in_worker_processes():
    compare_with_enumeration(random_problem(3), np.arange(8), True, solver="milp", n_jobs=2)


def test_a_missing_pyomo_solver_is_refused_by_name():
    with pytest.raises(InputError, match='"no_such_solver" is not installed'):
        check_solver(Settings(solver="milp", milp_solver="no_such_solver"))


def test_a_program_named_as_the_solver_is_not_run(tmp_path):
    program = tmp_path / "solver"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    with pytest.raises(InputError, match="is not installed"):
        check_solver(Settings(solver="milp", milp_solver=str(program)))
    assert not (tmp_path / "ran").exists()


def noisy_problem(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((n, p)).round(2)
    points = np.column_stack([x.sum(axis=1), x[:, 0], np.zeros(n)]) + rng.normal(0, 0.1, (n, 3))
    index = make_index(x, np.zeros(p, bool))
    return make_problem(index, points, rng.random(n) < 0.4, 3, np.full(p, np.inf))


@pytest.mark.parametrize("solver", ["exact", "milp"])
def test_solvers_improve_on_fast_where_it_falls_short(solver):
    problem, units = noisy_problem(120, 5), np.arange(120)
    fast = solve(problem, units, 0.6, solver="fast")
    proven = solve(problem, units, 0.6, solver="exact")
    short = units[fast.objective > proven.objective + 1e-6][:6]
    assert len(short)
    solved = solve(problem, short, 0.6, solver=solver)
    assert solved.objective == pytest.approx(proven.objective[short], abs=1e-7)
    assert (solved.gap == 0).all()


@pytest.mark.parametrize(
    "limit",
    [
        {"solver": "exact", "max_nodes": 3},
        {"solver": "milp", "time_limit": 0.001},
        {"solver": "milp", "time_limit": 1, "milp_solver": "glpk"},
    ],
)
def test_a_solver_that_is_stopped_keeps_its_box_and_a_true_bound(limit):
    if "milp_solver" in limit:
        need(shutil.which("glpsol"), "GLPK is not installed (Debian: apt install glpk-utils)")
    problem, units = noisy_problem(900, 4), np.arange(3)
    fast = solve(problem, units, 0.8, solver="fast")
    proven = solve(problem, units, 0.8, solver="exact", max_nodes=10**7)
    stopped = solve(problem, units, 0.8, **limit)
    assert (proven.gap == 0).all()
    assert (stopped.status == BoxStatus.FEASIBLE).any()
    assert (stopped.objective - stopped.gap <= proven.objective + 1e-7).all()
    assert (stopped.objective <= fast.objective).all()
