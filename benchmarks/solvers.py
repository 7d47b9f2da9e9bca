"""The solvers beside each other on the Lalonde examples."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import ahb
from ahb.boxes.exact import solve_exact
from ahb.boxes.ladder import solve_fast
from ahb.boxes.milp.solve import solve_milp
from ahb.boxes.solve import is_proven
from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.settings import DEFAULT_MAX_NODES, Settings
from benchmarks.lalonde import match_example

MILP_UNITS = 20
MILP_SECONDS = 60.0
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
            lines["exact beside milp"] = _exact_beside_milp(result.fit)
        yield from ({"Data": name, "Work": work, "Measured": text} for work, text in lines.items())


def _fast(fit: Fit, settings: Settings) -> str:
    """On one core."""
    rule = gamma_rule(fit.scale, settings)
    runs = [timed(solve_fast, fit.problem, fit.focal, rule) for _ in range(5)]
    fast, each = runs[0][1], np.median([run[0] for run in runs]) / len(fit.focal)
    best = solve_exact(fit.problem, fit.focal, fast, 100 * DEFAULT_MAX_NODES)
    proven = is_proven(best)
    optimal = np.isclose(fast.objective, best.objective, rtol=1e-9)[proven].mean()
    return f"{1000 * each:.2f} ms a unit; optimal for {optimal:.0%} of {proven.sum()} proven boxes"


def _exact_beside_milp(fit: Fit) -> str:
    """Evenly spaced boxes that `fast` leaves unproven, each given to both from the same start."""
    fast = solve_fast(fit.problem, fit.focal, gamma_rule(fit.scale, fit.settings))
    unproven = np.flatnonzero(~is_proven(fast))
    times, same, proven = [], 0, 0
    for u in unproven[np.linspace(0, len(unproven) - 1, MILP_UNITS).astype(int)]:
        start = fit.problem, fit.focal[[u]], fast.take(np.array([u]))
        exact_time, exact = timed(solve_exact, *start, DEFAULT_MAX_NODES)
        milp_time, milp = timed(solve_milp, *start, "highs", MILP_SECONDS)
        times.append((exact_time, milp_time, milp_time / exact_time))
        same += np.isclose(exact.objective[0], milp.objective[0], rtol=1e-9)
        proven += is_proven(exact)[0] and is_proven(milp)[0]
    exact_time, milp_time, ratio = np.median(times, axis=0)
    return (
        f"the same objective on {same} of {MILP_UNITS} boxes, {proven} proven by both; medians "
        f"{1000 * exact_time:.1f} ms and {1000 * milp_time:,.0f} ms; median ratio {ratio:,.0f}"
    )
