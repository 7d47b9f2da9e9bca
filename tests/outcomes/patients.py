"""A small table with several outcomes, matched once for all tests."""

from functools import cache

import numpy as np
import pandas as pd

import ahb
from tests.invariants import checked_match


def patients(n=300, seed=0):
    """Rows tie on the covariates and `died`. `cost` has its own confounder, and an effect of 3."""
    rng = np.random.default_rng(seed)
    age, stage = rng.integers(0, 6, n), rng.integers(0, 5, n)
    t = rng.random(n) < 0.15 + 0.05 * age + 0.07 * stage
    time, lost = rng.exponential(60 / (1 + age / 3)), rng.uniform(10, 200, n)
    cost = 4 * stage + 3 * t + rng.normal(size=n)
    return pd.DataFrame(
        {
            "t": 1 * t,
            "age": age,
            "stage": stage,
            "died": 1 * (time <= lost),
            "days": np.minimum(time, lost).round(),
            "cost": cost,
            "score": np.where(rng.random(n) < 0.1 + 0.1 * stage * ~t, np.nan, cost),
            "home": rng.choice(["own", "care"], n),
            "weight": rng.choice([1.0, 3.0], n),
            "ward": rng.integers(0, 30, n),
        }
    )


def match(table, outcome="died", **options):
    risk = (0.5 + table["age"] / 20,) * 2
    options = {"predictions": risk, "cluster": None} | options
    return checked_match(table, "t", outcome, ["age", "stage"], **options)


@cache
def _timed():
    labels = {"died": "Death", "cost": "Cost <b>of</b> care", "score": "Kuru score"}
    return match(patients(), duration="days", horizon=40, time_unit="days", labels=labels).fit


def timed_result():
    """With annotations of its own each time."""
    return ahb.Result(_timed())
