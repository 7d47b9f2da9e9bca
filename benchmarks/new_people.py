"""Errors for units that the study never saw, and the time to score many."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import ahb
from benchmarks.datasets import FILES, SIMULATED, acic, covariates_of, pension
from benchmarks.grf import grf_forests
from benchmarks.solvers import timed

DRAWS, ROWS, NEW_ROWS = 5, 2000, 1000
_NEW_SHARE = 0.2  # of an ACIC file
_FIRST_SEED = 600
_PEOPLE = 10_000


def _errors(table: pd.DataFrame) -> dict[str, float]:
    """Both methods are judged on the new units that get a number."""
    warnings.simplefilter("ignore", ahb.MatchWarning)
    new, truth = table[table["new"]], table["true_effect"]
    result = ahb.match(table[~table["new"]], "t", "y", covariates_of(table), n_jobs=1)
    scored = result.predict(new, unknown_levels="flag").query("not outside")
    treated, forest = scored.index[new["t"][scored.index] == 1], grf_forests([table])[0].effects

    def error(estimates: pd.Series) -> float:
        return float(np.sqrt(((estimates - truth) ** 2).mean()))

    return {
        "In the study": error(result.units["cate"]),
        "New": error(scored["cate"][treated]),
        "grf": error(forest[treated]),
        "All new": error(scored["cate"]),
        "grf, all new": error(forest[scored.index]),
        "Intervals cover": truth[scored.index].between(scored["low"], scored["high"]).mean(),
        "Flagged": 1 - len(scored) / len(new),
    }


def _line(name: str, tables: list[pd.DataFrame]) -> dict[str, str]:
    means = pd.DataFrame(Parallel(-1)(map(delayed(_errors), tables))).mean()
    shares = means[["Intervals cover", "Flagged"]]
    errors = means.drop(shares.index).map("{:.3f}".format)
    ratio = f"{means['New'] / means['In the study']:.2f}"
    return {"Data": name, **errors[:2], "Ratio": ratio, **errors[2:], **shares.map("{:.1%}".format)}


def errors(folder: Path) -> Iterator[dict[str, str]]:
    is_new = np.arange(ROWS + NEW_ROWS) >= ROWS
    for design in SIMULATED:
        seeds = range(_FIRST_SEED, _FIRST_SEED + DRAWS)
        draws = [ahb.simulate(design, len(is_new), seed=seed) for seed in seeds]
        yield _line(design, [table.assign(new=is_new) for table in draws])
    files = [acic(folder, number) for number in FILES]
    lots = (np.random.default_rng(number).random(len(files[0])) for number in FILES)
    marked = [table.assign(new=lot < _NEW_SHARE) for table, lot in zip(files, lots, strict=True)]
    yield _line("ACIC 2016", marked)


def speed(folder: Path) -> Iterator[dict[str, str]]:
    """The people are the study's, drawn again with their incomes moved, so that none repeats."""
    table, random = pension(folder), np.random.default_rng(0)
    result = ahb.match(table, "t", "y", covariates_of(table))
    people = table[covariates_of(table)].sample(_PEOPLE, replace=True, random_state=0)
    people["x_inc"] *= random.uniform(0.95, 1.05, _PEOPLE)
    with tempfile.TemporaryDirectory() as temporary:
        run, new, out = (Path(temporary, name) for name in ("run.ahb", "new.csv", "out.csv"))
        result.save(run)
        people.to_csv(new, index=False)
        command = [sys.executable, "-m", "ahb", "predict", run, new, "-o", out]
        ways = {
            "Python": lambda: result.predict(people),
            "Python, from the saved run": lambda: ahb.load(run).predict(people),
            "`ahb predict`": lambda: subprocess.run(command, check=True, capture_output=True),
        }
        for name, way in ways.items():
            yield {"Through": name, "Seconds": f"{timed(way)[0]:.1f}"}
