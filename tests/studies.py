"""Small tables for the tests, and quick ways to match them."""

import numpy as np
import pandas as pd

from tests.invariants import checked_match

COVARIATES = ["age", "score", "city", "joined", "member"]


def mixed_table(n=240, seed=0, share_treated=0.4):
    """Ties, a category, a date, a flag and missing values. The true effect is 2."""
    rng = np.random.default_rng(seed)
    age, score = rng.integers(20, 40, n), rng.normal(50, 10, n).round(1)
    city = rng.choice(["Lyon", "Oslo", "São Paulo"], n)
    t = rng.random(n) < share_treated + (age - 30) / 60
    f0 = age / 4 + score / 10 + (city == "Oslo")
    return pd.DataFrame(
        {
            "t": t.astype(int),
            "y": f0 + 2 * t + rng.normal(size=n),
            "age": age,
            "score": np.where(rng.random(n) < 0.1, np.nan, score),
            "city": np.where(rng.random(n) < 0.1, None, city),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 90, n), "D"),
            "member": rng.random(n) < 0.5,
            "f0": f0,
        }
    )


def quick_match(table, covariates=COVARIATES, outcome="y", **options):
    """With the true outcome surfaces as predictions."""
    predictions = (table["f0"], table["f0"] + 2)
    return checked_match(table, "t", outcome, covariates, predictions=predictions, **options)


def schools(seed=0, count=24, name="school_id"):
    """A third of the schools are treated, to no effect."""
    rng = np.random.default_rng(seed)
    school = np.repeat(range(count), rng.integers(6, 30, count))
    x, t = rng.normal(size=len(school)), rng.permutation(count)[school] < count / 3
    y = x + rng.normal(size=count)[school] + rng.normal(size=len(school))
    return pd.DataFrame({name: school, "x": x, "t": 1 * t, "y": y})


def patients(n=300, seed=0):
    """Whole months to death. The severe and the treated are lost sooner, and deaths oversampled."""
    rng = np.random.default_rng(seed)
    age, severity = rng.integers(40, 90, n), rng.normal(size=n).round(2)
    t = rng.random(n) < 1 / (1 + np.exp(0.3 - 0.6 * severity))
    death = np.ceil(rng.exponential(30 * np.exp(0.4 * t - 0.6 * severity - (age - 65) / 40)))
    lost = np.minimum(np.floor(rng.exponential(70 * np.exp(-0.5 * t - 0.7 * severity))), 36)
    died = death <= lost
    return pd.DataFrame(
        {
            "t": 1 * t,
            "died": 1 * died,
            "months": np.minimum(death, lost),
            "stay": (10 + 2 * severity + age / 20 + t + rng.normal(size=n)).round(1),
            "age": age,
            "severity": severity,
            "ward": rng.integers(0, 20, n),
            "sampling": (np.where(died, 100, 200) * rng.uniform(0.5, 2, n)).round(),
        }
    )
