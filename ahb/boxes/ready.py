"""Compiling the kernels that every match needs: once for a computer, however many ask at once."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np
from filelock import FileLock

from ahb.boxes.closest import Metric
from ahb.boxes.exact import solve_exact
from ahb.boxes.gamma import GammaRule
from ahb.boxes.index import make_index, members
from ahb.boxes.kernel_cache import file_beside
from ahb.boxes.ladder import solve_fast
from ahb.boxes.problem import make_problem
from ahb.boxes.solve import as_box_set
from ahb.imports import without_collecting

COMPILING = "Compiling the solvers"


def compile_solvers(before_waiting: Callable[[], None] = lambda: None) -> None:
    """Or load them, where an earlier process has compiled them."""
    done = file_beside(members, "done")
    if not _use_each.cache_info().currsize and not (done and done.exists()):
        before_waiting()
        if done:
            with suppress(OSError), FileLock(done.with_suffix(".lock")), without_collecting():
                _use_each()
                done.touch()
    _use_each()


@cache
def _use_each() -> None:
    x, t, units = np.arange(4.0)[:, None], np.arange(4) < 2, np.arange(2)
    problem = make_problem(
        make_index(x, np.zeros(1, bool)), x * np.ones(3), t, 1, np.full(1, np.inf)
    )
    solved = solve_fast(problem, units, GammaRule(*[1.0] * len(GammaRule._fields)))
    boxes = as_box_set(problem, units, units, units, solve_exact(problem, units, solved, 1))
    boxes.members(0)
    boxes.sums(t, ~t)
    boxes.shared_among(t, np.ones(4), np.ones(4))
    boxes.closest(Metric(x, np.ones(1)), t, np.ones(4), 1)
    boxes.bearings(problem.points)
