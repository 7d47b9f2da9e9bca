"""How often the 95% intervals hold the truth, under the default settings."""

import warnings
from collections.abc import Iterator

import pandas as pd
from joblib import Parallel, delayed

import ahb
from benchmarks.datasets import SIMULATED, covariates_of
from benchmarks.hard import HARD, hard_table

DRAWS, HARD_DRAWS = 100, 200
CASES = [
    *((design, 600, 1.0) for design in SIMULATED),
    ("linear", 600, 0.0),
    ("friedman", 2000, 1.0),
    *((design, 600, 1.0) for design in HARD),
]


def _draw(design: str, n: int, effect_scale: float, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    if design in HARD:
        table = hard_table(design, n, seed)
    else:
        table = ahb.simulate(design, n, effect_scale=effect_scale, seed=seed)
    result = ahb.match(table, "t", "y", covariates_of(table), n_jobs=1)
    effect, units = result.effect, result.units
    truth = table["true_effect"][units.index]
    return {
        "covered": effect.low <= truth.mean() <= effect.high,
        "error": effect.estimate - truth.mean(),
        "se": effect.se,
        "width": effect.high - effect.low,
        "units": truth.between(units["low"], units["high"]).mean(),
    }


def measure() -> Iterator[dict[str, str]]:
    for case, (design, n, effect_scale) in enumerate(CASES):
        seeds = range(case * DRAWS, case * DRAWS + (HARD_DRAWS if design in HARD else DRAWS))
        draws = pd.DataFrame(
            Parallel(-1)(delayed(_draw)(design, n, effect_scale, s) for s in seeds)
        )
        yield {
            "Design": design if effect_scale else f"{design}, no effect",
            "Rows": f"{n:,}",
            "ATT interval covers": f"{draws['covered'].mean():.0%}",
            "Bias": f"{draws['error'].mean():.3f}",
            "SD of error": f"{draws['error'].std():.3f}",
            "Mean SE": f"{draws['se'].mean():.3f}",
            "Mean width": f"{draws['width'].mean():.3f}",
            "Unit intervals cover": f"{draws['units'].mean():.1%}",
        }
