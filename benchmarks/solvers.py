"""The solvers beside each other on the Lalonde examples."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from joblib import cpu_count

import ahb
from ahb.boxes.box_set import BoxStatus
from ahb.boxes.exact import solve_exact
from ahb.boxes.ladder import solve_fast
from ahb.boxes.milp.program import make_program
from ahb.boxes.milp.reductions import reduce_program
from ahb.boxes.solve import is_proven
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.settings import DEFAULT_MAX_NODES, Settings
from benchmarks.lalonde import match_example

ONE_GAMMA = Settings(relative_gamma=2 / 3)


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - started, answer


def measure() -> Iterator[dict[str, str]]:
    for name in ("lalonde_psid", "lalonde_cps"):
        runs = [timed(match_example, name) for _ in range(3)]
        result: ahb.Result = runs[0][1]
        seconds, proven = np.median([run[0] for run in runs]), result.units["optimal"].mean()
        lines = {"auto, whole match": f"{seconds:.1f} s; {proven:.0%} proven"}
        lines["fast, gamma per unit"] = _fast(result.fit, Settings())
        lines["fast, one gamma"] = _fast(result.fit, ONE_GAMMA)
        unlimited = match_example(name, max_conditions=None).fit
        lines["fast, one gamma, rules of any length"] = _fast(unlimited, ONE_GAMMA)
        if name == "lalonde_psid":
            lines["milp, whole match"] = _milp(name)
        yield from ({"Data": name, "Work": work, "Measured": text} for work, text in lines.items())


def _fast(fit: Fit, settings: Settings) -> str:
    """On one core."""
    rule = gamma_rule(fit.scale, settings)
    runs = [timed(solve_fast, fit.problem, fit.focal, rule) for _ in range(5)]
    fast, each = runs[0][1], np.median([run[0] for run in runs]) / len(fit.focal)
    best = solve_exact(fit.problem, fit.focal, fast, 100 * DEFAULT_MAX_NODES)
    proven = is_proven(best)
    optimal = np.isclose(fast.objective, best.objective, rtol=1e-9)[proven].mean()
    reached = fast.objective[proven].sum() / best.objective[proven].sum()
    return (
        f"{1000 * each:.2f} ms a unit; optimal for {optimal:.0%} of {proven.sum()} proven boxes; "
        f"objectives sum to {reached:.2f} times the best"
    )


def _milp(name: str) -> str:
    """The whole match on all cores, under the default time limit, checked against `exact`."""
    seconds, milp = timed(partial(match_example, name, solver="milp"))
    exact = match_example(name, solver="exact", max_nodes=100 * DEFAULT_MAX_NODES)
    same = np.isclose(milp.fit.boxes.objective, exact.fit.boxes.objective, rtol=1e-9)
    proven, rows = milp.fit.boxes.status == BoxStatus.OPTIMAL, _rows_left_to_solver(milp.fit)
    reached = rows > 0
    return (
        f"{seconds:.0f} s of wall time on {cpu_count()} cores; {proven.mean():.0%} proven; "
        f"{reached.mean():.0%} reached HiGHS (median {np.median(rows[reached]):.0f} rows); "
        f"{(proven & reached).mean():.0%} proven by HiGHS; "
        f"the objective of exact on {same.sum()} of {len(same)} boxes"
    )


def _rows_left_to_solver(fit: Fit) -> np.ndarray:
    """Per unit; 0 where `fast` or the reductions settle the box, so that no solver sees it."""
    fast = solve_fast(fit.problem, fit.focal, gamma_rule(fit.scale, fit.settings))
    rows = np.zeros(len(fit.focal), int)
    for u in np.flatnonzero(~is_proven(fast)):
        start = fit.focal[u], fast.gamma[u], fast.boxes[u], fast.objective[u]
        rows[u] = len(reduce_program(make_program(fit.problem, *start), np.inf).cost)
    return rows
