"""How often the test of differing effects fires, where they do not differ and where they do."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import expit

import ahb
from ahb.heterogeneity.records import LEVEL
from benchmarks.datasets import SIMULATED, covariates_of
from benchmarks.grf import grf_forests
from benchmarks.hard import HARD, hard_table

DRAWS, ROWS = 200, 600
CONSTANT = {
    "linear": "`linear`",
    "friedman": "`friedman`",
    "skewed": "`skewed`",
    "binary": "A yes/no outcome",
    "schools": "60 schools, each in one arm",
    "sampled": "Sampled on the outcome, with weights",
}
# At full size both tests nearly always fire, so smaller effects tell them apart.
POWER = [(600, 1.0, 30), (600, 0.25, 100), (2000, 1.0, 15), (2000, 0.15, 50)]  # rows, scale, draws
_FIRST_SEED = 3000


def constant_table(design: str, seed: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """With one `true_effect` for all, and the roles that it needs."""
    if design in HARD:
        return hard_table(design, ROWS, seed), {}
    if design in SIMULATED:
        table = ahb.simulate(design, ROWS, effect_scale=0, seed=seed)
        return table.assign(y=table["y"] + 2 * table["t"], true_effect=2.0), {}
    random, n = np.random.default_rng(seed), ROWS * (2 if design == "sampled" else 1)
    school = np.arange(n) // 10 if design == "schools" else np.arange(n)
    a, b, c, shared, noise = random.normal(size=(5, n))
    a, effect = a[school], 0.15 if design == "binary" else 1.0
    t = random.random(n)[school] < expit(0.6 * a - 0.2)
    y = a + 0.5 * b + effect * t + 0.6 * shared[school] + 0.8 * noise
    if design == "binary":
        y = 1.0 * (random.random(n) < 0.6 * expit(1.5 * a + b - 1) + effect * t)
    columns = {"t": t, "y": y, "true_effect": effect, "school": school}
    table = pd.DataFrame({"x1": a, "x2": b, "x3": c} | columns)
    if design == "sampled":
        chance = 0.15 + 0.7 * expit(np.where(t, 0.5, -1) * y)
        return table.assign(w=1 / chance)[random.random(n) < chance], {"sample_weight": "w"}
    return table, {"cluster": "school"} if design == "schools" else {}


def _match(table: pd.DataFrame, **roles: Any) -> ahb.Result:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    return ahb.match(table, "t", "y", covariates_of(table), n_jobs=1, **roles)


def _constant_draw(design: str, seed: int) -> dict[str, Any]:
    table, roles = constant_table(design, seed)
    result, truth = _match(table, **roles), table["true_effect"].iloc[0]
    found = result.heterogeneity()
    segments, curve = found.segments.dropna(subset="se"), found.targeting
    return {
        "The test fires": [found.p_value < LEVEL],
        "Segments' intervals cover": (segments["low"] <= truth) & (truth <= segments["high"]),
        "Targeting's own test fires": [(found.targeting_p_value or 1) < LEVEL],
        "Its band covers": (curve["low"] <= 1e-9) & (curve["high"] >= -1e-9),
    }


def false_alarms() -> Iterator[dict[str, str]]:
    for case, (design, name) in enumerate(CONSTANT.items()):
        seeds = range(_FIRST_SEED + case * DRAWS, _FIRST_SEED + (case + 1) * DRAWS)
        draws = Parallel(-1)(delayed(_constant_draw)(design, seed) for seed in seeds)
        shares = {key: np.concatenate([draw[key] for draw in draws]).mean() for key in draws[0]}
        yield {"Design": name} | {key: f"{share:.1%}" for key, share in shares.items()}


def _p_values(design: str, n: int, scale: float, seeds: range) -> list[tuple[float, float]]:
    tables = [ahb.simulate(design, n, effect_scale=scale, seed=seed) for seed in seeds]
    ours = [_match(table).heterogeneity().p_value for table in tables]
    return list(zip(ours, (forest.p_value for forest in grf_forests(tables)), strict=True))


def power() -> Iterator[dict[str, str]]:
    for design in ("linear", "box"):
        for n, scale, count in POWER:
            seeds, jobs = range(_FIRST_SEED, _FIRST_SEED + count), effective_n_jobs(-1)
            parts = (delayed(_p_values)(design, n, scale, seeds[k::jobs]) for k in range(jobs))
            ours, theirs = (np.concatenate(Parallel(jobs)(parts)) < LEVEL).mean(axis=0)
            line = {"Design": f"`{design}`", "Rows": f"{n:,}", "`effect_scale`": f"{scale:g}"}
            yield line | {"Draws": str(count), "AHB": f"{ours:.0%}", "grf": f"{theirs:.0%}"}
