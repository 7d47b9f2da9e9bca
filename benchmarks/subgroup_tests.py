"""How often the test of a difference between subgroups fires, with and without a difference."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.random import Generator

import ahb
from ahb.simulation import simulate
from benchmarks import datasets, traps
from benchmarks.hard import hard_table

DRAWS, ROWS = 200, 600
# Two covariates in four bands each, and a column that is no covariate in two.
COLUMNS = {"x1": 4, "x2": 4, "lottery": 2}


def _linear(rng: Generator, effect_scale: float) -> pd.DataFrame:
    """The effect rises with x1."""
    return simulate("linear", ROWS, effect_scale=effect_scale, seed=int(rng.integers(2**31)))


def _skewed(rng: Generator) -> pd.DataFrame:
    return hard_table("skewed", ROWS, int(rng.integers(2**31)))


DESIGNS: dict[str, traps.Design] = {
    "No difference": partial(_linear, effect_scale=0),
    "No difference, skewed outcome": _skewed,
    "No difference, 5% risk": partial(
        traps.rare_event, treated=200, controls=400, risk=0.05, pull=0.5
    ),
    "No difference, 20 schools": traps.CLUSTERS["20 schools"],
    "The effect rises with x1": partial(_linear, effect_scale=1),
}


def matched(design: traps.Design, seed: int) -> ahb.Result:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    rng = np.random.default_rng(seed)
    table = design(rng)
    table["lottery"] = rng.random(len(table))
    return ahb.match(table, "t", "y", datasets.covariates_of(table), solver="fast", n_jobs=1)


def p_values(design: traps.Design, seed: int) -> pd.Series:
    return matched(design, seed).forest(COLUMNS).groupby("column")["p_value"].first()


def measure(draws: int = DRAWS) -> Iterator[dict[str, str]]:
    """Of the draws that could be tested, the share with a p-value under 0.05."""
    for name, design in DESIGNS.items():
        found = pd.DataFrame(Parallel(-1)(delayed(p_values)(design, seed) for seed in range(draws)))
        fired = (found < 0.05).sum() / found.count()
        shares = {f"Fires on {column}": f"{fired[column]:.1%}" for column in COLUMNS}
        yield {"Design": name, **shares, "Tested": f"{found.notna().to_numpy().mean():.0%}"}
