"""The whole match beside grf and MatchIt, in CPU seconds on one core. It needs `Rscript`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ahb
from ahb.tables.examples import EXAMPLES
from benchmarks.datasets import acic, covariates_of, ihdp, pension, rhc
from benchmarks.scale import large_table

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_REPEATS = 3
_COMPILE = """import time
from ahb.boxes.ready import compile_solvers
started = time.process_time()
compile_solvers()
print(time.process_time() - started)"""


def example(name: str) -> pd.DataFrame:
    table, roles = ahb.load_example(name), EXAMPLES[name].roles
    arms = table[roles.treatment] == (1 if roles.treated is None else roles.treated)
    columns = table[list(roles.covariates)].add_prefix("x_")
    return columns.assign(t=arms, y=table[roles.outcome]).dropna(subset="y")


def weak_experiment(rows: int) -> pd.DataFrame:
    """Like a mailing to customers: two thirds get it, and the covariates explain 3% of spending."""
    random = np.random.default_rng(7)
    table = pd.DataFrame(
        {
            "x_recency": random.integers(1, 13, rows),
            "x_history": random.lognormal(5, 1, rows).round(2),
            "x_age": random.integers(18, 80, rows),
            "x_new": random.integers(0, 2, rows),
            "x_member": random.integers(0, 2, rows),
            "x_area": random.choice(["rural", "suburban", "urban"], rows),
            "x_channel": random.choice(["phone", "web", "both"], rows),
            "t": random.random(rows) < 2 / 3,
        }
    )
    signal = 0.12 * np.log(table["x_history"]) - 0.035 * table["x_recency"]
    effect = 0.1 + 0.1 * table["x_member"]
    return table.assign(y=signal + effect * table["t"] + random.normal(size=rows))


def studies(folder: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "Lalonde PSID", example("lalonde_psid")
    yield "Pension", pension(folder)
    yield "RHC", rhc(folder)
    yield "A weak experiment", weak_experiment(10_000)
    yield "NHEFS", example("nhefs")
    yield "Lalonde CPS", example("lalonde_cps")
    yield "IHDP, file 1", ihdp(folder, 1)
    yield "ACIC, file 1", acic(folder, 1)
    for covariates in (300, 1500):
        yield "friedman", ahb.simulate("friedman", 2000, irrelevant=covariates - 5, seed=7)
    yield "friedman, 20% treated", large_table(100_000, 20_000)


def beside_peers(folder: Path) -> Iterator[dict[str, str]]:
    for name, table in studies(folder):
        ours = np.median([_cpu_seconds(table) for _ in range(_REPEATS)])
        forest, matching, grf, matchit = _peers(table)
        yield {
            "Study": name,
            "Rows, covariates": f"{len(table):,}, {len(covariates_of(table)):,}",
            "AHB": f"{ours:.2f}",
            f"grf {grf}": f"{float(forest):.1f}",
            "Times as fast": f"{float(forest) / ours:.1f}",
            f"MatchIt {matchit}": f"{float(matching):.2f}",
        }


def _cpu_seconds(table: pd.DataFrame) -> float:
    with threadpool_limits(1):
        started = time.process_time()
        ahb.match(table, "t", "y", covariates_of(table), n_jobs=1)
        return time.process_time() - started


def _peers(table: pd.DataFrame) -> list[str]:
    """They get a category as indicators of all levels but one, and the median for a gap."""
    columns = pd.get_dummies(table[["t", "y", *covariates_of(table)]], drop_first=True).astype(
        float
    )
    with tempfile.TemporaryDirectory() as folder:
        columns.fillna(columns.median()).to_csv(path := Path(folder, "study.csv"), index=False)
        command = ["Rscript", Path(__file__).with_suffix(".R"), path]
        return subprocess.check_output(command, env=os.environ | _ONE_THREAD, text=True).split()


def starting() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as empty:
        fresh = os.environ | {"NUMBA_CACHE_DIR": empty}
        seconds = float(subprocess.check_output([sys.executable, "-c", _COMPILE], env=fresh))
    yield {"Work": "Compiling, in CPU seconds", "Seconds": f"{seconds:.1f}"}
    with tempfile.TemporaryDirectory() as folder:
        table, run = Path(folder, "psid.csv"), Path(folder, "psid.ahb")
        (psid := example("lalonde_psid")).to_csv(table, index=False)
        roles = [
            "--treatment",
            "t",
            "--outcome",
            "y",
            "--covariates",
            ",".join(covariates_of(psid)),
        ]
        commands = {
            "ahb --help": ["--help"],
            "ahb match on PSID": ["match", table, *roles, "-o", run],
            "ahb report on it": ["report", run, "-o", Path(folder, "report.html")],
        }
        for name, arguments in commands.items():
            seconds = np.median([_wall_seconds(arguments) for _ in range(_REPEATS)])
            yield {"Work": f"{name}, in wall seconds", "Seconds": f"{seconds:.2f}"}


def _wall_seconds(arguments: list[str | Path]) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ahb", *arguments], check=True, capture_output=True)
    return time.perf_counter() - started
