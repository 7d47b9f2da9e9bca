"""Large tables: wall time on all cores and peak memory, each run in a process of its own."""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

import ahb
from benchmarks.datasets import covariates_of
from benchmarks.solvers import timed


def large_table(rows: int, treated: int) -> pd.DataFrame:
    """The friedman design with 10 covariates, thinned to the given number of treated."""
    table = ahb.simulate("friedman", int(2.3 * rows), irrelevant=5)
    arms = [table[table["t"] == 1].head(treated), table[table["t"] == 0].head(rows - treated)]
    assert sum(map(len, arms)) == rows
    return pd.concat(arms, ignore_index=True)


def _run(rows: int, treated: int) -> dict[str, Any]:
    ahb.match(ahb.simulate(n=100), "t", "y", ["x1", "x2"])  # imports are not what is timed
    table = large_table(rows, treated)
    seconds, result = timed(ahb.match, table, "t", "y", covariates_of(table))
    errors = (result.units["cate"] - table["true_effect"])[table["t"] == 1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "Rows": f"{rows:,}",
        "Treated": f"{treated:,}",
        "Seconds": f"{seconds:.1f}",
        "Peak GB": f"{peak / (1e9 if sys.platform == 'darwin' else 1e9 / 1024):.2f}",
        "Unit-effect error": f"{np.sqrt((errors**2).mean()):.2f}",
    }


def measure() -> Iterator[dict[str, Any]]:
    for rows in (10_000, 100_000, 1_000_000):
        # A spawned process would inherit this one's peak memory.
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            yield pool.submit(_run, rows, rows // 5).result()
