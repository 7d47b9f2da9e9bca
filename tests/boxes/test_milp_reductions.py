"""The reductions keep the optimum. Other tests' programs are mostly too small to be reduced."""

from dataclasses import replace

import numpy as np
import pytest

import ahb
from ahb.boxes.exact import solve_exact
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index, members
from ahb.boxes.ladder import solve_fast
from ahb.boxes.milp.program import make_program
from ahb.boxes.milp.reductions import reduce_program
from ahb.boxes.milp.solve import solve_milp
from ahb.boxes.problem import make_problem
from ahb.boxes.solve import is_proven
from ahb.fit.distance import gamma_rule
from ahb.tables.examples import EXAMPLES
from tests.boxes.enumeration import random_problem
from tests.boxes.test_solvers import compare_with_enumeration


@pytest.mark.parametrize("limits", [False, True])
@pytest.mark.parametrize("few_rows", [0, 8])
def test_reduced_programs_against_enumeration(monkeypatch, few_rows, limits):
    monkeypatch.setattr("ahb.boxes.milp.reductions.FEW_ROWS", few_rows)
    for seed in range(500 + few_rows * 10, 540 + few_rows * 10):
        small = random_problem(seed, limits, rows=None if seed % 4 else 70)
        small = replace(small, max_conditions=[None, 1, 2][seed % 3])
        compare_with_enumeration(small, np.arange(3), True, solver="milp")


def mixed_problem(seed, rows, max_conditions, limits):
    """Predictions follow the covariates, as in a real study, so that the reductions bite."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, [60, 30, 8, 4, 2], (rows, 5)).astype(float)
    signal = (x / x.max(axis=0)) @ (rng.random((5, 3)) * [[2], [1], [0.5], [0.3], [0.1]])
    points = signal + rng.normal(0, 0.05, (rows, 3))
    x[rng.random(rows) < 0.1, 1] = np.nan
    max_width = np.array([15, np.inf, np.inf, np.inf, 0] if limits else [np.inf] * 5)
    index = make_index(x, np.arange(5) == 3)
    return make_problem(index, points, rng.random(rows) < 0.3, 3, max_width, max_conditions)


def start_of(problem, units, gamma):
    return solve_fast(problem, units, GammaRule(gamma, 1.0, 1.0, 1.0, 1.0, 0.03))


@pytest.mark.parametrize("limits", [False, True])
def test_reduced_programs_give_the_optimum_of_exact_from_a_poor_start(monkeypatch, limits):
    monkeypatch.setattr("ahb.boxes.milp.reductions.FEW_ROWS", 0)
    improved = 0
    for seed in range(12):
        problem, units = mixed_problem(seed, 150, [None, 2, 3][seed % 3], limits), np.arange(3)
        gamma = [0.15, 0.6][seed % 2]
        # The boxes of another gamma are feasible, but not the best.
        start = start_of(problem, units, 2 * gamma)
        found = np.isfinite(start.objective)
        units, start = units[found], start.take(found)
        sizes = [len(members(problem.index, box)) for box in start.boxes]
        start.objective[:] += gamma * np.array(sizes)
        start.gamma[:], start.bound[:] = gamma, -150 * gamma
        solved = solve_milp(problem, units, start, "highs", 60)
        assert is_proven(solved).all()
        best = solve_exact(problem, units, start, 10**6).objective
        assert solved.objective == pytest.approx(best, abs=1e-7)
        improved += (best < start.objective - 1e-6).sum()
    assert improved > 12


def test_lalonde_shrinks_and_the_proof_is_still_the_solvers():
    table, roles = ahb.load_example("lalonde_psid"), EXAMPLES["lalonde_psid"].roles
    fit = ahb.match(table, "treat", "re78", roles.covariates, solver="fast", n_jobs=1).fit
    problem, units = fit.problem, fit.focal[::20]
    start = solve_fast(problem, units, gamma_rule(fit.scale, fit.settings))
    reduced = [
        reduce_program(make_program(problem, unit, gamma, box, objective), np.inf)
        for unit, box, gamma, objective in zip(units, *start[:3], strict=True)
    ]
    assert np.median([len(program.cost) for program in reduced]) < len(table) / 5
    assert np.mean([program.has_choices for program in reduced]) >= 0.9
    solved = solve_milp(problem, units, start, "highs", 60)
    assert is_proven(solved).all()
    assert solved.objective == pytest.approx(solve_exact(problem, units, start, 10**6).objective)
