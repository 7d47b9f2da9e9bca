"""Errors against known effects, under the default settings."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

import ahb
from ahb.baselines.methods import METHODS
from benchmarks.datasets import FILES, SIMULATED, acic, covariates_of, ihdp
from benchmarks.forest import forest_effects
from benchmarks.solvers import timed

DRAWS = 3


def _error(estimates: pd.Series, table: pd.DataFrame) -> float:
    """Root mean squared error among the treated that the method keeps."""
    return float(np.sqrt(((estimates - table["true_effect"])[table["t"] == 1] ** 2).mean()))


def _match(table: pd.DataFrame) -> ahb.Result:
    return ahb.match(table, "t", "y", covariates_of(table))


def public(folder: Path) -> Iterator[dict[str, str]]:
    for name, read in (("IHDP", ihdp), ("ACIC 2016", acic)):
        runs = []
        for number in FILES:
            table = read(folder, number)
            seconds, result = timed(_match, table)
            units, truth = result.units, table["true_effect"][table["t"] == 1]
            runs.append(
                {
                    "Unit-effect error": _error(units["cate"], table),
                    "cate_raw": _error(units["cate_raw"], table),
                    "ATT error": abs(result.effect.estimate - truth.mean()),
                    "Unit intervals cover": truth.between(units["low"], units["high"]).mean(),
                    "seconds": seconds,
                }
            )
        means = pd.DataFrame(runs).drop(columns="seconds").mean().map("{:.2f}".format)
        yield {"Data": name, **means, "Slowest run": f"{max(r['seconds'] for r in runs):.0f} s"}


def simulated() -> Iterator[dict[str, str]]:
    errors = pd.DataFrame(
        [_errors_of_draw(design, seed) for design in SIMULATED for seed in range(DRAWS)],
        np.repeat(SIMULATED, DRAWS),
    )
    means = errors.groupby(level=0, sort=False).mean()
    means.insert(2, "Ratio", means["AHB"] / means["Causal forest"])
    means.loc["Geometric mean"] = np.exp(np.log(means).mean(skipna=False))
    for design, line in means.iterrows():
        yield {"Design": design, **line.map("{:.2f}".format, na_action="ignore")}


def _errors_of_draw(design: str, seed: int) -> dict[str, float]:
    table = ahb.simulate(design, 2000, seed=seed)
    result = _match(table)
    estimates = {
        "AHB": result.units["cate"],
        "Causal forest": forest_effects(table),
        "cate_raw": result.units["cate_raw"],
    }
    for name, (label, _) in METHODS.items():
        with suppress(ahb.InputError):  # coarsened exact matching keeps no one in many dimensions
            estimates[label] = result.baseline_units(name)["effect"]
    return {name: _error(effects, table) for name, effects in estimates.items()}
