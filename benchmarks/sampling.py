"""How often the interval holds the population's effect, where the sample is not a random one."""

import warnings
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

import ahb

DRAWS, DRAWS_WITHOUT_WEIGHTS = 200, 20
COVARIATES = ["a", "b", "c"]
DESIGNS = {
    "modifier": "Sampled on an unrecorded modifier of the effect",
    "outcome": "Sampled on the outcome, by arm",
    "cases": "All cases and a fifth of the rest, yes/no outcome",
    "extremes": "Sampled at both extremes of a skewed outcome",
    "clusters": "60 villages, and people in them sampled on the outcome",
}
_DRAWN_FROM, _VILLAGES, _POPULATION = 3000, 60, 2_000_000


def population(design: str, n: int, seed: int) -> pd.DataFrame:
    """With each unit's `effect`, and its `chance` of being sampled."""
    random = np.random.default_rng(seed)
    a, b, c, hidden, noise = random.normal(size=(5, n))
    village = np.arange(n) // (_DRAWN_FROM // _VILLAGES)
    shared, gain = random.normal(size=(2, village.max() + 1))[:, village] * (design == "clusters")
    t = random.random(n) < expit(0.8 * a + 0.4 * b - 0.5)
    untreated, effect = a + 0.5 * b + noise + 0.5 * shared, 1 + 0.5 * a + hidden + 0.5 * gain
    if design == "cases":
        luck = random.random(n)
        untreated = 1.0 * (luck < expit(-2.2 + 0.7 * a))
        effect = (luck < expit(-1.7 + 0.7 * a)) - untreated
    if design == "extremes":
        untreated = np.exp(0.4 * a + 0.2 * c + 0.6 * noise)
    y = untreated + t * effect
    chance = {"modifier": 0.05 + 0.7 * expit(1.5 * hidden + 0.5 * c - 0.5), "cases": 0.2 + 0.8 * y}
    chance["extremes"] = np.clip(0.1 + 0.2 * (y - 1) ** 2, 0, 0.9)
    on_outcome = 0.05 + 0.7 * expit(np.where(t, 0.5, -1) * (y - a) - 0.5)
    columns = {"t": t, "y": y, "effect": effect, "chance": chance.get(design, on_outcome)}
    return pd.DataFrame({"a": a, "b": b, "c": c, "village": village} | columns)


@cache
def truth(design: str) -> float:
    return float(population(design, _POPULATION, 10**6).query("t")["effect"].mean())


def _draw(design: str, seed: int, true: float, weighted: bool) -> dict[str, float]:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    table = population(design, _DRAWN_FROM, seed)
    table = table[np.random.default_rng([seed, 1]).random(len(table)) < table["chance"]]
    effect = ahb.match(
        table.assign(weight=1 / table["chance"]),
        "t",
        "y",
        COVARIATES,
        sample_weight="weight" if weighted else None,
        cluster="village" if design == "clusters" else None,
        n_jobs=1,
    ).effect
    error, covered = effect.estimate - true, effect.low <= true <= effect.high
    return {"rows": len(table), "covered": covered, "error": error, "se": effect.se}


def measure() -> Iterator[dict[str, str]]:
    for case, (design, name) in enumerate(DESIGNS.items()):
        draws, ignoring = (
            pd.DataFrame(
                Parallel(-1)(
                    delayed(_draw)(design, case * DRAWS + k, truth(design), weighted)
                    for k in range(count)
                )
            )
            for count, weighted in ((DRAWS, True), (DRAWS_WITHOUT_WEIGHTS, False))
        )
        yield {
            "Design": name,
            "Rows": f"{draws['rows'].mean():,.0f}",
            "Interval covers": f"{draws['covered'].mean():.1%}",
            "Bias": f"{draws['error'].mean():.3f}",
            "SD of error": f"{draws['error'].std():.3f}",
            "Mean SE": f"{draws['se'].mean():.3f}",
            "Bias without the weights": f"{ignoring['error'].mean():.3f}",
        }
