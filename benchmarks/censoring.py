"""How often the intervals for a time to an event hold the truth, where censoring is not random."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.optimize import brentq
from scipy.special import expit

import ahb
from ahb.effects.survival import estimate_survival

DRAWS, ROWS, HORIZON = 200, 1000, 3
COVARIATES = ["a", "b", "c", "d"]
DESIGNS = {
    "proportional": "Proportional hazards",
    "curved": "Censoring steps, by arm; log-normal times",
    "visits": "Seen at six visits only",
    "sampled": "Proportional, sampled on the event",
}
_POPULATION = 2_000_000


def population(design: str, n: int, seed: int) -> pd.DataFrame:
    """With each unit's time to the event under both arms, as `time0` and `time1`."""
    random = np.random.default_rng(seed)
    a, b, c, d = random.normal(size=(4, n))
    t = random.random(n) < expit(0.8 * a + 0.4 * b - 0.4)
    wait, lost = random.exponential(size=(2, n))
    time0 = wait / (0.18 * np.exp(0.6 * a + 0.7 * c))
    time1, lost = time0 * np.exp(0.4), lost / (0.1 * np.exp(0.3 * a + 0.7 * c + 0.7 * t))
    if design == "curved":
        time0 = np.exp(1.3 - 0.5 * a - 0.7 * np.sign(c) - 0.2 * b**2 + 0.9 * random.normal(size=n))
        time1 = time0 * np.exp(0.3 + 0.2 * b)
        lost = random.weibull(1.5, n) * np.where(t == (c > 0), 2.5, 8)
    if design == "visits":
        time0, time1, lost = np.ceil(2 * time0) / 2, np.ceil(2 * time1) / 2, np.floor(2 * lost) / 2
    time = np.where(t, time1, time0)
    columns = {"t": t, "event": time <= lost, "time": np.minimum(time, lost)}
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "time0": time0, "time1": time1} | columns)


@cache
def truth(design: str) -> dict[str, float]:
    """Among the treated of a very large population that is never censored."""
    treated = population(design, _POPULATION, 10**6).query("t")
    times = [np.sort(treated[name].to_numpy()) for name in ("time1", "time0")]
    ends = np.linspace(0, HORIZON, 601)
    left = np.array([1 - np.searchsorted(each, ends, "right") / len(each) for each in times])
    at_risk, events = left[:, :-1], -np.diff(left)

    def score(ratio: float) -> float:
        share = ratio * at_risk[0] / (ratio * at_risk[0] + at_risk[1])
        return float((events[0] - share * events.sum(axis=0)).sum())

    means = [np.minimum(each, HORIZON).mean() for each in times]
    return {
        "risk": left[1, -1] - left[0, -1],
        "rmst": means[0] - means[1],
        "hazard_ratio": brentq(score, 0.1, 10),
        "midway": left[1, 300],
    }


def _draw(design: str, seed: int, true: dict[str, float]) -> dict[str, float]:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    table, weight = population(design, ROWS * (2 if design == "sampled" else 1), seed), None
    if design == "sampled":
        table["weight"], weight = np.where(table["event"], 1.0, 3.0), "weight"
        table = table[np.random.default_rng([seed, 1]).random(len(table)) < 1 / table["weight"]]
    roles = {"duration": "time", "horizon": HORIZON, "sample_weight": weight}
    result = ahb.match(table, "t", "event", COVARIATES, n_jobs=1, **roles)
    effect, found, outcome = result.effect, result.survival(), result.fit.outcome
    midway = found.curves.query(f"arm == 'control' and time <= {HORIZON / 2}").iloc[-1]
    parts = {"risk": effect, "rmst": found.rmst, "hazard_ratio": found.hazard_ratio}
    alike = replace(outcome.follow_up, censoring_ratios=np.ones(len(table)))
    plain = estimate_survival(
        result.fit.study.t, result.fit.weights, replace(outcome, follow_up=alike)
    )
    ends = plain.curves.groupby("arm")["survival"].last()
    return {
        **{k: each.low <= true[k] <= each.high for k, each in (parts | {"midway": midway}).items()},
        "error": effect.estimate - true["risk"],
        "se": effect.se,
        "censored": outcome.follow_up.censored.mean(),
        "plain_error": ends["control"] - ends["treated"] - true["risk"],
    }


def measure() -> Iterator[dict[str, str]]:
    for case, (design, name) in enumerate(DESIGNS.items()):
        seeds = range(case * DRAWS, (case + 1) * DRAWS)
        draws = pd.DataFrame(Parallel(-1)(delayed(_draw)(design, s, truth(design)) for s in seeds))
        mean = draws.mean()
        yield {
            "Design": name,
            "Censored": f"{mean['censored']:.0%}",
            "Risk difference covers": f"{mean['risk']:.1%}",
            "Restricted mean": f"{mean['rmst']:.1%}",
            "Hazard ratio": f"{mean['hazard_ratio']:.1%}",
            "Controls' band, midway": f"{mean['midway']:.1%}",
            "Bias": f"{mean['error']:.3f}",
            "SD of error": f"{draws['error'].std():.3f}",
            "Mean SE": f"{mean['se']:.3f}",
            "Bias if censoring is taken as random": f"{mean['plain_error']:.3f}",
        }
