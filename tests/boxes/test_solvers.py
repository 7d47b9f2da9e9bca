import shutil
from dataclasses import replace

import numpy as np
import pytest

from ahb import InputError
from ahb.boxes.box_set import BoxStatus
from ahb.boxes.exact import solve_exact
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index
from ahb.boxes.ladder import solve_fast
from ahb.boxes.problem import make_problem
from ahb.boxes.solve import check_solver, solve_boxes
from ahb.settings import Settings
from tests.boxes.enumeration import random_problem
from tests.needs import need


def solve(problem, units, gamma, **settings):
    rule = GammaRule(gamma, 1.0, 1.0, 1.0, 1.0, 0.03)
    return solve_boxes(problem, units, rule, Settings(**{"n_jobs": 1} | settings), lambda *_: None)


def compare_with_enumeration(small, units, proves, **settings):
    """Returns how many optima held a costly row outside the hull of the rewarding ones."""
    problem = small.problem()
    solved = solve(problem, units, small.gamma, **settings)
    assert np.isnan(small.gamma) or (solved.found.gamma == small.gamma).all()
    beyond_hull = 0
    for u, unit in enumerate(units):
        groups, costs = small.groups(unit), small.costs(unit, solved.gamma[u])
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


# Sets of rows are held 64 to a word, so these lie on and around the words' ends.
ROWS = (63, 64, 65, 100, 127, 128, 129, 192, 193, 256, 257, 300)


@pytest.mark.parametrize("limits", [False, True])
@pytest.mark.parametrize("solver", ["fast", "exact", "auto", "milp"])
def test_rows_beyond_one_word_against_enumeration(solver, limits):
    for seed, rows in enumerate(ROWS * (1 if solver == "milp" else 3)):
        small, units = random_problem(seed, limits, rows), np.array([0, 62, rows - 1])
        compare_with_enumeration(small, np.unique(units), solver != "fast", solver=solver)


@pytest.mark.parametrize("limits", [False, True])
@pytest.mark.parametrize("solver", ["fast", "exact", "auto", "milp"])
def test_a_gamma_for_each_unit_against_enumeration(solver, limits):
    sizes, own_gammas = [*ROWS, *[None] * 12] * (1 if solver == "milp" else 2), 0
    for seed, rows in enumerate(sizes, 100):
        small, units = replace(random_problem(seed, limits, rows), gamma=np.nan), np.arange(3)
        compare_with_enumeration(small, units, solver != "fast", solver=solver)
        gammas = solve(small.problem(), units, np.nan, solver="fast").found.gamma
        own_gammas += len(np.unique(gammas)) > 1
    assert own_gammas > len(sizes) / 3


@pytest.mark.parametrize("limits", [False, True])
@pytest.mark.parametrize("solver", ["fast", "exact", "auto", "milp"])
def test_short_rules_against_enumeration(solver, limits):
    sizes, shortened = [*ROWS, *[None] * 48] * (1 if solver == "milp" else 4), 0
    for seed, rows in enumerate(sizes, 300):
        long, units = random_problem(seed, limits, rows), np.arange(3)
        long.max_width[np.flatnonzero(np.isfinite(long.max_width))[1:]] = np.inf
        small = replace(long, max_conditions=1 + seed % 2, gamma=long.gamma if seed % 5 else np.nan)
        compare_with_enumeration(small, units, solver != "fast", solver=solver)
        boxes = solve(small.problem(), units, small.gamma, solver="fast").found
        assert (boxes.restricted[:, np.isinf(small.max_width)].sum(axis=1) <= 1 + seed % 2).all()
        shortened += len(small.groups(0)) < len(long.groups(0))
    assert shortened > len(sizes) / (10 if limits else 3)


def test_exact_finds_the_optimum_when_it_resumes_from_a_tight_bound():
    """A stopped search leaves a box and a bound, which then exceeds the sum of the rewards."""
    resumed = 0
    for seed in range(150):
        small, units = random_problem(seed), np.arange(1)
        problem, values = small.problem(), np.unique((small.groups(0) @ small.costs(0)).round(9))
        if len(values) > 1:
            start = solve_fast(problem, units, GammaRule(small.gamma, 1.0, 1.0, 1.0, 1.0, 0.03))
            start.objective[0], start.bound[0] = values[1], values[0] - 1e-6
            assert solve_exact(problem, units, start, 10**6).objective == pytest.approx(values[0])
            resumed += 1
    assert resumed > 100


def test_a_unit_without_a_box_is_undecided_until_the_search_has_ruled_one_out(monkeypatch):
    # Each match fits within the width, but no two of them do. The third row has none near it.
    x = np.array([[1.0], [0.0], [9.0], [2.0]])
    t, points = np.array([True, False, True, False]), np.zeros((4, 3))
    problem = make_problem(make_index(x, np.zeros(1, bool)), points, t, 2, np.ones(1))
    units = np.array([0, 2])
    assert list(solve(problem, units, 1.0).status) == [BoxStatus.NO_BOX] * 2
    monkeypatch.setattr("ahb.boxes.solve.WINDOW_NODES", 0)
    stopped = solve(problem, units, 1.0)
    assert list(stopped.status) == [BoxStatus.UNDECIDED, BoxStatus.NO_BOX]
    assert len(stopped.found) == len(stopped.members(0)) == 0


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
        {"solver": "milp", "time_limit": 0.001},  # stopped among the reductions
        {"solver": "milp", "time_limit": 0.3},
        {"solver": "milp", "time_limit": 1, "milp_solver": "glpk"},
    ],
)
def test_a_solver_that_is_stopped_keeps_its_box_and_a_true_bound(limit):
    if "milp_solver" in limit:
        need(shutil.which("glpsol"), "GLPK is not installed (Debian: apt install glpk-utils)")
    problem, units = noisy_problem(900, 6), np.arange(3)
    fast = solve(problem, units, 0.8, solver="fast")
    proven = solve(problem, units, 0.8, solver="exact", max_nodes=10**7)
    stopped = solve(problem, units, 0.8, **limit)
    assert (proven.gap == 0).all()
    assert (stopped.status == BoxStatus.FEASIBLE).any()
    assert (stopped.objective - stopped.gap <= proven.objective + 1e-7).all()
    assert (stopped.objective <= fast.objective).all()
