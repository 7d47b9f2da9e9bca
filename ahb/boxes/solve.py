"""Boxes for a set of units under the chosen solver."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ahb.boxes.batches import line_by_line, nearby_order
from ahb.boxes.box_set import BoxSet
from ahb.boxes.exact import ROWS_PER_NODE, solve_exact, tolerance
from ahb.boxes.gamma import GammaRule
from ahb.boxes.groups import open_covariates, tightened
from ahb.boxes.ladder import Solved, solve_fast
from ahb.boxes.problem import Problem
from ahb.boxes.windows import solve_windows
from ahb.boxes.workers import Workers, connect, start_workers
from ahb.progress import Progress, silent
from ahb.settings import DEFAULT_MAX_NODES, DEFAULT_MILP_SOLVER, DEFAULT_TIME_LIMIT, Settings

# Unless the user sets max_nodes, `auto` shares nodes among the units: this many for each row up to
# a limit, over the number of covariates. So proving takes no longer than the rest of a match.
_AUTO_NODES_PER_ROW, _AUTO_NODES = 3200, 8_000_000
_FEWEST_READINGS = 10  # of all rows: a share that allows fewer proves nothing
# To learn whether a unit has a box at all. Giving up there changes who the effect is about.
WINDOW_NODES = 2_000_000
_PILOT_UNITS = 12
# The pilot must prove this share of its boxes, or improve their objectives by this share.
_PILOT_PROVEN = 0.7
_PILOT_GAIN = 0.1


def check_solver(settings: Settings) -> None:
    """Refuse a missing solver or cluster before any work is done."""
    if settings.scheduler:
        with connect(settings.scheduler):
            pass
    elif settings.milp_solver:
        from ahb.boxes.milp.pyomo_solvers import check_installed

        check_installed(settings.milp_solver)


def solve_boxes(
    problem: Problem,
    focal: np.ndarray,
    rule: GammaRule,
    settings: Settings,
    progress: Progress = silent,
) -> BoxSet:
    """Bounds come out at the members' own extremes. `focal` ascends."""
    distinct, inverse = distinct_units(problem, focal)
    with start_workers(problem, settings.n_jobs, settings.scheduler) as workers:
        report = partial(progress, "Finding boxes")
        order = nearby_order(_places(problem, distinct))
        solved = workers.solve(solve_fast, distinct[order], None, rule, report=report)
        solved = solved.take(np.argsort(order))
        # Under width limits the local search can miss every feasible box. Search those fully,
        # so that who is matched does not depend on the solver.
        missed = np.isinf(solved.objective) & np.isfinite(solved.bound)
        if missed.any():
            nodes = settings.max_nodes or WINDOW_NODES
            arguments = distinct[missed], solved.take(missed), rule, nodes
            solved.put(missed, workers.solve(solve_windows, *arguments, report=report))
            rescued = missed & np.isfinite(solved.objective)
            _improve(workers, distinct, solved, rescued, min(nodes, DEFAULT_MAX_NODES), report)

        report = partial(progress, "Proving boxes optimal")
        still_open = np.isfinite(solved.objective) & ~is_proven(solved)
        if settings.solver == "milp":
            from ahb.boxes.milp.solve import solve_milp  # Pyomo is slow to import

            name = settings.milp_solver or DEFAULT_MILP_SOLVER
            seconds = settings.time_limit or DEFAULT_TIME_LIMIT
            solved = workers.solve(
                solve_milp, distinct, solved, name, seconds, processes=True, report=report
            )
        elif settings.solver == "exact":
            nodes = settings.max_nodes or DEFAULT_MAX_NODES
            _improve(workers, distinct, solved, still_open, nodes, report)
        elif settings.solver == "auto":
            for arm in (0, 1):  # apart, so that the ATE has the boxes of the ATT and of the ATC
                own = problem.t[distinct] == arm
                nodes = settings.max_nodes or _auto_nodes(problem, int(own.sum()))
                _prove_if_cheap(workers, distinct, solved, own & still_open, nodes, report)
    return as_box_set(problem, focal, distinct, inverse, solved)


def as_box_set(
    problem: Problem, focal: np.ndarray, distinct: np.ndarray, inverse: np.ndarray, solved: Solved
) -> BoxSet:
    """`solved` has the boxes of the `distinct` units, and is changed."""
    found, settled = np.isfinite(solved.objective), is_proven(solved) | np.isinf(solved.bound)
    p = len(problem.limited)
    solved.boxes[~found], solved.boxes[~found, p : 2 * p] = 0, -1  # empty
    restricted = ~(open_covariates(problem.index, solved.boxes) & problem.counted)
    boxes, units = solved.boxes[found], distinct[found]
    solved.boxes[found] = line_by_line(
        lambda part: tightened(problem.index, boxes[part], units[part]), nearby_order(boxes)
    )
    gap = np.subtract(solved.objective, solved.bound, out=np.zeros(len(found)), where=~settled)
    arrays = solved.boxes, restricted, solved.gamma, solved.objective, gap
    return BoxSet(problem.index, focal.copy(), *(array[inverse] for array in arrays))


def solve_one(problem: Problem, unit: int, rule: GammaRule, max_nodes: int | None = None) -> BoxSet:
    """One box on demand: with `fast`, or with `exact` if it is given nodes."""
    settings = Settings(solver="exact" if max_nodes else "fast", max_nodes=max_nodes, n_jobs=1)
    return solve_boxes(problem, np.array([unit]), rule, settings)


def is_proven(solved: Solved) -> np.ndarray:
    margin = 2 * tolerance.py_func(solved.gamma, solved.bound)
    return np.isfinite(solved.objective) & (solved.objective <= solved.bound + margin)


def distinct_units(problem: Problem, focal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of identical units, and each unit's position among those."""
    content = np.column_stack(
        [problem.t[focal], problem.points[focal], problem.index.codes[:, focal].T]
    )
    _, first, inverse = np.unique(content, axis=0, return_index=True, return_inverse=True)
    return focal[first], inverse


def _places(problem: Problem, units: np.ndarray) -> np.ndarray:
    """Units that are close in these get boxes that overlap."""
    index = problem.index
    return index.codes[:, units].T * np.float32(problem.importance / np.diff(index.code_start))


def _auto_nodes(problem: Problem, units: int) -> int:
    p, n = problem.index.by_code.shape
    return min(
        DEFAULT_MAX_NODES, min(_AUTO_NODES, _AUTO_NODES_PER_ROW * n) // max(p * units, 1) + 1
    )


def _evenly_spaced(mask: np.ndarray) -> np.ndarray:
    candidates = np.flatnonzero(mask)
    chosen = np.zeros_like(mask)
    middles = (2 * np.arange(_PILOT_UNITS) + 1) * len(candidates) // (2 * _PILOT_UNITS)
    chosen[candidates[middles]] = True
    return chosen


def _improve(
    workers: Workers,
    focal: np.ndarray,
    solved: Solved,
    chosen: np.ndarray,
    nodes: int,
    report: Callable[[float], None] = lambda share: None,
) -> None:
    """Run `exact` on the chosen units, in place."""
    if chosen.any():
        better = workers.solve(
            solve_exact, focal[chosen], solved.take(chosen), nodes, report=report
        )
        solved.put(chosen, better)


def _prove_if_cheap(
    workers: Workers,
    focal: np.ndarray,
    solved: Solved,
    chosen: np.ndarray,
    nodes: int,
    report: Callable[[float], None],
) -> None:
    """Run `exact` on a pilot of the chosen units, and on the rest if that was worth it."""
    rows = len(workers.scattered.problem.t)
    if not chosen.any() or nodes * ROWS_PER_NODE < _FEWEST_READINGS * rows:
        return
    pilot = _evenly_spaced(chosen)
    before = solved.objective[pilot]
    _improve(workers, focal, solved, pilot, nodes)
    gain = (before - solved.objective[pilot]).sum()
    if is_proven(solved)[pilot].mean() >= _PILOT_PROVEN or gain >= _PILOT_GAIN * abs(before).sum():
        _improve(workers, focal, solved, chosen & ~pilot, nodes, report)
