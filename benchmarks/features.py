"""What follows the match: the CPU seconds of each feature's first call on a reopened run."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ahb
from ahb.api.result import Result
from ahb.exports.catalogue import EXPORTS
from ahb.tables.examples import EXAMPLES
from benchmarks.datasets import covariates_of, rhc
from benchmarks.scale import large_table

Feature = Callable[[Result, Path], object]  # of a run, and a folder to write in
_MOST_ROWS_TO_RERUN = 20_000
_NEW_PEOPLE = 1_000


def _numbers(r: Result) -> list[str]:
    """The covariates with the most values first."""
    counts = r.fit.table[list(r.fit.study.roles.covariates)].nunique()
    return counts.sort_values(ascending=False, kind="stable").index.tolist()


def _export(what: str, ending: str, r: Result, folder: Path) -> None:
    r.export(what, folder / f"{what}.{ending}")


FEATURES: dict[str, Feature] = {
    "Verdict": lambda r, _: r.verdict(),
    "Love plot": lambda r, _: r.plot_balance(),
    "Table 1": lambda r, _: r.table_one(),
    "Overlap": lambda r, _: (r.overlap(), r.poorly_matched(), r.plot_overlap()),
    "Model checks": lambda r, _: (r.model_fit(), r.plot_model_fit(), r.plot_constraints()),
    "Sensitivity": lambda r, _: r.plot_sensitivity(),
    "Forest of three columns": lambda r, _: r.plot_forest(_numbers(r)[:3]),
    "Heterogeneity, with its plots": lambda r, _: (r.plot_modifiers(), r.plot_targeting()),
    "A further outcome": lambda r, _: r.effect_on("days"),
    "A further time to an event": lambda r, _: r.effect_on("left", duration="days", horizon=365),
    "One unit under each method": lambda r, _: r.compare_unit(r.units.index[0]),
    "Comparison": lambda r, _: r.compare(),
    "Ranking 1,000 people": lambda r, _: r.rank(r.fit.table.head(_NEW_PEOPLE), better="higher"),
    **{
        f"`{what}` as {ending}": partial(_export, what, ending)
        for what in ("report", "brief", "paper", "rows", "matches", "boxes")
        for ending in EXPORTS[what].formats
    },
}
RERUNS: dict[str, Feature] = {
    "Placebo": lambda r, _: r.placebo(_numbers(r)[0]),
    "Stability": lambda r, _: r.stability(),
}


def followed_up(table: pd.DataFrame) -> pd.DataFrame:
    """With made-up columns for the further outcomes."""
    event, censoring = np.random.default_rng(0).exponential(700, (2, len(table)))
    return table.assign(days=np.minimum(event, censoring), left=event < censoring)


def cpu_seconds(feature: Feature, run: Path) -> str:
    result = ahb.load(run)
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        feature(result, Path(folder))
        return f"{time.process_time() - started:.2f}"


def measure(folder: Path) -> Iterator[dict[str, str]]:
    psid = vars(EXAMPLES["lalonde_psid"].roles)
    results = {"Lalonde PSID": ahb.match(followed_up(ahb.load_example("lalonde_psid")), **psid)}
    for name, table in (("RHC", rhc(folder)), ("100,000 rows", large_table(100_000, 20_000))):
        results[name] = ahb.match(followed_up(table), "t", "y", covariates_of(table))
    with tempfile.TemporaryDirectory() as temporary:
        runs = {name: Path(temporary, f"{k}.ahb") for k, name in enumerate(results)}
        for name, run in runs.items():
            results[name].save(run)
        small = [name for name in runs if len(results[name].fit.study) <= _MOST_ROWS_TO_RERUN]
        for title, feature in (FEATURES | RERUNS).items():
            names = small if title in RERUNS else runs
            yield {"Feature": title} | {name: cpu_seconds(feature, runs[name]) for name in names}
