"""The `milp` solver: the published integer program, in Pyomo, without big-M constraints.

Each face is an ordered chain of binaries, one for each "the box reaches this step".
"""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.environ as pyo

from ahb.boxes.exact import tolerance
from ahb.boxes.faces import Faces, box_at, make_faces
from ahb.boxes.index import members
from ahb.boxes.ladder import Solved
from ahb.boxes.milp.pyomo_solvers import check_installed, solve_program
from ahb.boxes.milp.reductions import affordable_rows, reach_of
from ahb.boxes.problem import Problem, objective


def solve_milp(
    problem: Problem, focal: np.ndarray, start: Solved, solver: str, time_limit: float
) -> Solved:
    """Prove or improve the boxes in `start`. A time-out keeps the best box and bound so far."""
    check_installed(solver)  # a cluster's workers may lack what this computer has
    out = Solved(*(array.copy() for array in start))
    for u, unit in enumerate(focal):
        gamma, best, box = out.gamma[u], out.objective[u], out.boxes[u]
        if best == np.inf or best <= out.bound[u] + tolerance(gamma, out.bound[u]):
            continue
        faces = make_faces(problem, unit, gamma, affordable_rows(problem, unit, gamma, best))
        if faces.start[-1] == len(box):  # no face can move
            out.bound[u] = best
            continue
        program = partial(_model, problem, faces, gamma, reach_of(faces, box))
        model, optimal, bound = solve_program(program, solver, time_limit)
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
