"""The `milp` solver: the published integer program, in Pyomo, without big-M constraints.

Each face is an ordered chain of binaries, one for each "the box reaches this step".
"""

import logging
import math
import threading
from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.log import LoggingIntercept
from pyomo.contrib.solver.common.factory import SolverFactory
from pyomo.contrib.solver.common.results import TerminationCondition

from ahb.boxes.exact import tolerance
from ahb.boxes.faces import Faces, affordable_rows, box_at, make_faces, reach_of
from ahb.boxes.index import members
from ahb.boxes.ladder import Solved
from ahb.boxes.problem import Problem, objective
from ahb.errors import InputError

# Pyomo redirects the process's output while it solves, and hangs if two threads do so.
_PYOMO = threading.Lock()


def check_installed(solver: str) -> None:
    # Pyomo would take any other name for a program, and run it.
    known = solver in pyo.SolverFactory and solver != "asl"
    with LoggingIntercept(module="pyomo", level=logging.CRITICAL):
        if not known or not pyo.SolverFactory(solver).available(exception_flag=False):
            raise InputError(
                f'The Pyomo solver "{solver}" is not installed. Install it, or leave '
                "milp_solver out to use HiGHS."
            )


def solve_milp(
    problem: Problem, focal: np.ndarray, start: Solved, solver: str, time_limit: float
) -> Solved:
    """Prove or improve the boxes in `start`. A time-out keeps the best box and bound so far."""
    out = Solved(*(array.copy() for array in start))
    for u, unit in enumerate(focal):
        gamma, best, box = out.gamma[u], out.objective[u], out.boxes[u]
        if best == np.inf or best <= out.bound[u] + tolerance(gamma, out.bound[u]):
            continue
        faces = make_faces(problem, unit, gamma, affordable_rows(problem, unit, gamma, best))
        if faces.start[-1] == len(box):  # no face can move
            out.bound[u] = best
            continue
        with _PYOMO:
            model = _model(problem, faces, gamma, reach_of(faces, box))
            solve = _solve if solver in SolverFactory else _solve_by_older_interface
            optimal, bound = solve(model, solver, time_limit)
        bound = bound if bound is not None and math.isfinite(bound) else -math.inf
        reach = np.zeros(len(box), np.int32)
        for (face, _), link in model.link.items():
            reach[face] += round(link.value)
        found = np.empty_like(box)
        box_at(problem, unit, faces, reach, found)
        # Score the box on the rows themselves: a solver's own figure carries its tolerances.
        rows = members(problem.index, found)
        value = objective(problem.points, unit, gamma, rows)
        feasible = np.count_nonzero(problem.t[rows] != problem.t[unit]) >= problem.min_matches
        if feasible and value < best:
            best, out.boxes[u] = value, found
        out.objective[u] = best
        out.bound[u] = best if optimal and feasible else min(best, max(out.bound[u], bound * gamma))
    return out


def _model(problem: Problem, faces: Faces, gamma: float, start: np.ndarray) -> Any:
    """The program, its objective in units of gamma, its variables set to the box `start`."""
    # Rows that need the same links are in or out together.
    needs = np.where(faces.step > 0, faces.start[faces.face] + faces.step, 0)
    _, first, group = np.unique(needs, axis=0, return_index=True, return_inverse=True)
    costs = np.bincount(group, faces.cost) / gamma
    matches = np.bincount(group, faces.is_match)
    last_step = np.diff(faces.start) - 1

    model = pyo.ConcreteModel()
    steps = [(f, s) for f, last in enumerate(last_step) for s in range(1, last + 1)]
    model.link = pyo.Var(steps, domain=pyo.Binary, initialize=lambda _, f, s: int(s <= start[f]))
    model.inside = pyo.Var(range(len(first)), bounds=(0, 1))
    model.rules = pyo.ConstraintList()
    for earlier, later in pairwise(steps):
        if earlier[0] == later[0]:
            model.rules.add(model.link[later] <= model.link[earlier])
    for f, s in steps:
        other, too_far = faces.opposite[f], faces.opposite_limit[faces.start[f] + s] + 1
        if other > f and too_far <= last_step[other]:
            model.rules.add(model.link[f, s] + model.link[other, too_far] <= 1)
    for g, row in enumerate(first):
        inside = model.inside[g]
        needed = zip(faces.face[row].tolist(), faces.step[row].tolist(), strict=True)
        links = [model.link[f, s] for f, s in needed if s > 0]
        inside.value = int(all(link.value for link in links))
        if costs[g] < 0 or matches[g]:
            for link in links:
                model.rules.add(inside <= link)
        if costs[g] > 0:
            model.rules.add(inside >= sum(links) - (len(links) - 1))
    held = sum(m * model.inside[g] for g, m in enumerate(matches) if m)
    model.rules.add(held >= problem.min_matches)
    _limit_conditions(model, problem, faces)
    model.objective = pyo.Objective(expr=sum(c * model.inside[g] for g, c in enumerate(costs)))
    return model


def _limit_conditions(model: Any, problem: Problem, faces: Faces) -> None:
    """A binary for each covariate, which must be 1 for any of its faces to stop short."""
    last_links = [
        (int(k), model.link[f, last])
        for f, (k, last) in enumerate(zip(faces.counts_for, np.diff(faces.start) - 1, strict=True))
        if k >= 0 and last > 0
    ]
    if last_links:
        model.restricts = pyo.Var(sorted(dict(last_links)), domain=pyo.Binary, initialize=0)
        for k, link in last_links:
            model.rules.add(link + model.restricts[k] >= 1)
            model.restricts[k].value |= 1 - link.value
        model.rules.add(sum(model.restricts.values()) <= problem.max_conditions)


def _solve(model: Any, solver: str, time_limit: float) -> tuple[bool, Any]:
    """Load the best solution into the model. Returns whether it is optimal, and a bound."""
    interface = SolverFactory(solver)
    warm = {name: True for name in ["warmstart_discrete_vars"] if name in interface.config}
    results = interface.solve(
        model,
        time_limit=time_limit,
        threads=1,
        rel_gap=0,
        abs_gap=1e-9,
        load_solutions=False,
        raise_exception_on_nonoptimal_result=False,
        **warm,
    )
    if results.incumbent_objective is not None:
        results.solution_loader.load_vars()
    optimal = results.termination_condition == TerminationCondition.convergenceCriteriaSatisfied
    return optimal, results.objective_bound


def _solve_by_older_interface(model: Any, solver: str, time_limit: float) -> tuple[bool, Any]:
    """The same for the solvers, such as GLPK and CBC, that Pyomo runs as programs."""
    interface = pyo.SolverFactory(solver)
    warm = {"warmstart": True} if interface.warm_start_capable() else {}
    results = interface.solve(model, timelimit=math.ceil(time_limit), load_solutions=False, **warm)
    ending = results.solver.termination_condition
    if len(results.solution) and ending != pyo.TerminationCondition.infeasible:
        with LoggingIntercept(module="pyomo", level=logging.CRITICAL):  # it warns of a time-out
            model.solutions.load_from(results)
    optimal = ending == pyo.TerminationCondition.optimal
    return optimal, results.problem.lower_bound
