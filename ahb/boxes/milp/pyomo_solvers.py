"""Running an integer program on the Pyomo solver that the user named, or refusing that solver."""

import logging
import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.contrib.solver.common.factory import SolverFactory

from ahb.errors import InputError

# Pyomo redirects the process's output while it solves, and hangs if two threads do so.
_PYOMO = threading.Lock()
_TRIAL_SECONDS = 30
_FAILURES = ("error", "solverFailure", "internalSolverError", "licensingProblems")
_WAY_OUT = "Leave `milp_solver` out to use HiGHS, or use the solver exact."
# The program is already reduced, and its start is optimal or close to it. HiGHS's own
# presolve, heuristics and strong branching then cost more time than they save.
_HIGHS_OPTIONS = {
    "presolve": "off",
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 0,
}


@cache
def check_installed(solver: str) -> None:
    """Pyomo also lists solvers that ignore integrality, whose "optimal" would prove nothing."""
    # Pyomo would take any other name for a program, and run it.
    known = solver in pyo.SolverFactory and solver != "asl"
    with LoggingIntercept(module="pyomo", level=logging.CRITICAL):
        if not known or not pyo.SolverFactory(solver).available(exception_flag=False):
            raise InputError(
                f'The Pyomo solver "{solver}" is not installed. Install it, or leave '
                "`milp_solver` out to use HiGHS."
            )
        model, _, _ = solve_program(_trial, solver, _TRIAL_SECONDS)
    if [round(x.value or 0, 4) for x in model.x.values()] != [0, 1, 1]:
        raise InputError(f'The Pyomo solver "{solver}" cannot solve integer programs. {_WAY_OUT}')


def solve_program(
    program: Callable[[], Any], solver: str, time_limit: float
) -> tuple[Any, bool, float]:
    """The model with the best solution loaded, whether that is optimal, and a lower bound."""
    solve = _solve if solver in SolverFactory else _solve_by_older_interface
    # HiGHS fixes its number of threads at the first solve in each thread, and then refuses any
    # other. A new thread neither inherits the caller's number nor imposes this one.
    with _PYOMO, ThreadPoolExecutor(1) as fresh_thread:
        model = program()
        try:
            optimal, bound = fresh_thread.submit(solve, model, solver, time_limit).result()
        except Exception as error:  # each solver raises its own types
            cause = " ".join(str(error).split()) or type(error).__name__
            raise InputError(
                f'The Pyomo solver "{solver}" failed on an integer program ({cause}). {_WAY_OUT}'
            ) from error
    return model, optimal, bound if bound is not None and math.isfinite(bound) else -math.inf


def _trial() -> Any:
    """A knapsack whose optimum is (0, 1, 1), and (1, 0.5, 0) if fractions are allowed."""
    model = pyo.ConcreteModel()
    x = model.x = pyo.Var(range(3), domain=pyo.Binary, initialize=0)
    model.fits = pyo.Constraint(expr=3 * x[0] + 2 * x[1] + 2 * x[2] <= 4)
    model.objective = pyo.Objective(expr=-8 * x[0] - 5 * x[1] - 4 * x[2])
    return model


def _solve(model: Any, solver: str, time_limit: float) -> tuple[bool, float | None]:
    interface = SolverFactory(solver)
    wishes = {"threads": 1, "rel_gap": 0, "abs_gap": 1e-9, "warmstart_discrete_vars": True}
    results = interface.solve(
        model,
        time_limit=time_limit,
        load_solutions=False,
        raise_exception_on_nonoptimal_result=False,
        solver_options=_HIGHS_OPTIONS if solver == "highs" else {},
        **{name: value for name, value in wishes.items() if name in interface.config},
    )
    ending, bound = results.termination_condition.name, results.objective_bound
    if ending in (*_FAILURES, "unknown"):
        raise RuntimeError(f"it ended with the status {ending}")
    if results.incumbent_objective is not None:
        results.solution_loader.load_vars()
    # One that keeps a gap of its own may stop short of the optimum, so its bound has the last word.
    may_stop_short = "rel_gap" not in interface.config and bound is not None
    return ending == "convergenceCriteriaSatisfied" and not may_stop_short, bound


def _solve_by_older_interface(
    model: Any, solver: str, time_limit: float
) -> tuple[bool, float | None]:
    """For the solvers, such as GLPK and CBC, that Pyomo runs as programs."""
    interface = pyo.SolverFactory(solver)
    warm = {"warmstart": True} if interface.warm_start_capable() else {}
    results = interface.solve(model, timelimit=math.ceil(time_limit), load_solutions=False, **warm)
    ending = results.solver.termination_condition.name
    if ending in _FAILURES:
        raise RuntimeError(f"it ended with the status {ending}")
    if len(results.solution) and ending != "infeasible":
        with LoggingIntercept(module="pyomo", level=logging.CRITICAL):  # it warns of a time-out
            model.solutions.load_from(results)
    return ending == "optimal", results.problem.lower_bound
