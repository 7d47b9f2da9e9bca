"""`milp` beside other uses of HiGHS, and on solvers that differ from it."""

from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.contrib.solver.common.config import PersistentSolverConfig
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.solvers.highs import Highs

from ahb import InputError
from ahb.boxes.solve import check_solver
from ahb.settings import Settings
from tests.boxes.test_solvers import noisy_problem, solve


def expect_proofs(**settings):
    problem, units = noisy_problem(60, 4), np.arange(60)
    units = units[solve(problem, units, 0.6, solver="fast").gap > 0][:4]
    solved = solve(problem, units, 0.6, solver="milp", **settings)
    assert solved.gap.tolist() == [0] * 4
    assert solved.objective == pytest.approx(solve(problem, units, 0.6, solver="exact").objective)


def users_own_solve(threads):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", threads)
    highs.setObjective(-highs.addIntegral(0, 3.5))
    highs.run()
    return highs.getObjectiveValue()


@pytest.mark.parametrize("theirs_first", [True, False])
def test_milp_and_the_users_threaded_highs_solves_do_not_disturb_each_other(theirs_first):
    def session():
        if theirs_first:
            assert users_own_solve(threads=2) == -3
        expect_proofs()
        assert users_own_solve(threads=2) == -3

    with ThreadPoolExecutor(1) as thread:  # in which HiGHS has not run yet
        thread.submit(session).result()


class WithoutGaps:
    """HiGHS behind the options that Pyomo gives Knitro, GAMS and Ipopt."""

    CONFIG = config = PersistentSolverConfig()

    def available(self, exception_flag=False):
        return True

    def solve(self, model, **options):
        self.config(options)  # refuses an option that it lacks
        return Highs().solve(model, **options)


class Continuous(WithoutGaps):
    def solve(self, model, **options):
        pyo.TransformationFactory("core.relax_integer_vars").apply_to(model)
        return super().solve(model, **options)


class Unlicensed(WithoutGaps):
    def solve(self, model, **options):
        if model.nvariables() > 5:
            raise RuntimeError("Model too large for this licence")
        return super().solve(model, **options)


@pytest.fixture
def registered(monkeypatch):
    def register(solver):
        for factory in (SolverFactory, pyo.SolverFactory):
            monkeypatch.setitem(factory._cls, solver.__name__, solver)
        return solver.__name__

    return register


def test_a_solver_without_rel_gap_proves_boxes(registered):
    expect_proofs(milp_solver=registered(WithoutGaps))


def test_a_solver_that_cannot_do_the_work_is_refused_by_name(registered):
    for name in (registered(Continuous), "scipy.fsolve", "mpec_nlp", "gdpopt"):
        with pytest.raises(InputError, match=f'"{name}" .*integer program'):
            check_solver(Settings(solver="milp", milp_solver=name))
    with pytest.raises(InputError, match=r'"Unlicensed" failed .*too large for this licence'):
        expect_proofs(milp_solver=registered(Unlicensed))
