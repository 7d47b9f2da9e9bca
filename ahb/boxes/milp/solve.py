"""The `milp` solver: reduce each unit's integer program, and give the rest to a Pyomo solver."""

import time
from functools import partial

import numpy as np

from ahb.boxes.exact import tolerance
from ahb.boxes.faces import box_at
from ahb.boxes.index import members
from ahb.boxes.ladder import Solved
from ahb.boxes.milp.model import chosen_stops, make_model
from ahb.boxes.milp.program import Program, make_program
from ahb.boxes.milp.pyomo_solvers import check_installed, solve_program
from ahb.boxes.milp.reductions import reduce_program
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
        program = make_program(problem, unit, gamma, box, best)
        reach, optimal, bound = _search(program, solver, time_limit)
        found = np.empty_like(box)
        box_at(problem, unit, program.faces, reach.astype(np.int32), found)
        # Score the box on the rows themselves: a solver's own figure carries its tolerances.
        rows = members(problem.index, found)
        value = objective(problem.points, unit, gamma, rows)
        feasible = np.count_nonzero(problem.t[rows] != problem.t[unit]) >= problem.min_matches
        if feasible and value < best:
            best, out.boxes[u] = value, found
        out.objective[u] = best
        out.bound[u] = best if optimal and feasible else min(best, max(out.bound[u], bound * gamma))
    return out


def _search(program: Program, solver: str, time_limit: float) -> tuple[np.ndarray, bool, float]:
    """Each face's step in the best box found, whether that is optimal, and a lower bound."""
    deadline = time.monotonic() + time_limit
    program = reduce_program(program, deadline)
    seconds_left = deadline - time.monotonic()
    if not program.has_choices or seconds_left <= 0:
        return program.step[program.start], not program.has_choices, program.lower_bound
    model, optimal, bound = solve_program(partial(make_model, program), solver, seconds_left)
    bound = max(program.lower_bound, program.fixed_cost + bound)
    return program.step[chosen_stops(model, program)], optimal, bound
