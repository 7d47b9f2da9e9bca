"""Small studies with known effects, matched quickly on ready-made predictions."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.invariants import checked_match

CITY = "<b>city</b> %{y}"
COVARIATES = ["age", "dose", CITY, "day"]
VARIANTS = {
    "ATT": {},
    "ATC": {"estimand": "ATC"},
    "ATE": {"estimand": "ATE"},
    "published": {"preset": "published"},
    "limited": {"exact_on": [CITY], "max_width": {"age": 4}, "trim": True},
    "binary": {"outcome": "event"},
}


def messy_table(n=400, seed=0):
    """Missing values, a category, a date and text labels. The effect is 1, or 3 above age 40."""
    rng = np.random.default_rng(seed)
    age, dose = rng.integers(20, 61, n), rng.normal(size=n)
    t = rng.random(n) < expit((age - 42) / 15)
    f0 = age / 5 + dose
    f1 = f0 + 1 + 2 * (age > 40)
    y = np.where(t, f1, f0) + rng.normal(size=n)
    columns = {
        "age": age,
        "dose": np.where(rng.random(n) < 0.15, np.nan, dose),
        CITY: rng.choice(["Ayr", "<i>Bath</i>", "Cork", None], n),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 700, n), "D"),
        "t": t.astype(int),
        "y": y,
        "event": (y > 9).astype(int),
        "f0": f0,
        "f1": f1,
    }
    return pd.DataFrame(columns, index=[f"p{k}" for k in range(n)])


def quick_match(table, covariates=COVARIATES, outcome="y", **options):
    both = (table["f0"], table["f1"])
    both = tuple(expit(1.7 * (f - 9)) for f in both) if outcome == "event" else both
    return checked_match(
        table, "t", outcome, covariates, predictions=both, solver="fast", **options
    )


@cache
def variant(name):
    return quick_match(messy_table(), **VARIANTS[name])
