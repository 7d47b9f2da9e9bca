"""Large tables: time and peak memory, each run in a process of its own."""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

import ahb
from benchmarks.datasets import covariates_of
from benchmarks.forest import forest_effects
from benchmarks.solvers import timed


def large_table(rows: int, treated: int) -> pd.DataFrame:
    """The friedman design with 10 covariates, thinned to the given number of treated."""
    table = ahb.simulate("friedman", int(2.3 * rows), irrelevant=5)
    arms = [table[table["t"] == 1].head(treated), table[table["t"] == 0].head(rows - treated)]
    assert sum(map(len, arms)) == rows
    return pd.concat(arms, ignore_index=True)


def _ahb_effects(table: pd.DataFrame, **settings: Any) -> pd.Series:
    return ahb.match(table, "t", "y", covariates_of(table), **settings).units["cate"]


def _run(effects: Callable[[pd.DataFrame], pd.Series], rows: int, treated: int) -> dict[str, Any]:
    effects(large_table(200, 100))  # imports and loading compiled code are not what is timed
    table = large_table(rows, treated)
    seconds, estimates = timed(effects, table)
    errors = (estimates - table["true_effect"])[table["t"] == 1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "Rows": f"{rows:,}",
        "Treated": f"{treated:,}",
        "Seconds": f"{seconds:.1f}",
        "Peak GB": f"{peak / (1e9 if sys.platform == 'darwin' else 1e9 / 1024):.2f}",
        "Unit-effect error": f"{np.sqrt((errors**2).mean()):.2f}",
    }


def _in_own_process(*arguments: Any) -> dict[str, Any]:
    # A spawned process would inherit this one's peak memory.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_run, *arguments).result()


def beside_forest() -> Iterator[dict[str, Any]]:
    for rows in (10_000, 100_000):
        for name, effects in (("AHB, defaults", _ahb_effects), ("CausalForestDML", forest_effects)):
            yield {"Method": name} | _in_own_process(effects, rows, rows // 5)


def million_rows() -> Iterator[dict[str, Any]]:
    effects = partial(_ahb_effects, solver="fast", relative_gamma=2 / 3)
    yield {"Method": "AHB, fast, one gamma"} | _in_own_process(effects, 1_000_000, 10_000)
