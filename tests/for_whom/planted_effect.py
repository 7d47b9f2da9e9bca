"""One small study whose effect grows with income, with a covariate of each kind."""

from functools import cache

import numpy as np
import pandas as pd

import ahb
from ahb.heterogeneity.records import Split
from tests.invariants import checked_match

LABELS = {
    "y": "Savings",
    "income": "Income",
    "plan": "Has a pension plan",
    "married": "Married",
    "sex": "Sex",
    "town": "Town <b>",
    "joined": "Joined",
}
TOWNS = ["Bonn", "Lyon, Rhône", "Oslo", "Riga", "Turin"]


@cache
def _fit_and_annotations():
    draw, n = np.random.default_rng(0), 500
    table = pd.DataFrame({name: draw.integers(0, 2, n) for name in ("t", "plan", "married", "sex")})
    table["income"] = draw.uniform(10_000, 90_000, n)
    table["dose"] = (draw.integers(1, 10, n) / 10).astype(np.float32)
    table["town"] = draw.choice([*TOWNS, None], n)
    table["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(draw.integers(0, 99, n), "D")
    table.loc[::2, "joined"] += pd.to_timedelta(draw.integers(0, 10**11, n // 2), "us")
    for name in ("dose", "joined"):
        table[name] = table[name].mask(draw.random(n) < 0.1)
    without, effect = table["income"] / 40_000, table["income"] / 10_000
    table["y"] = without + table["t"] * effect + draw.normal(size=n)
    covariates = ["income", "dose", "town", "joined", "plan", "married", "sex"]
    options = {"labels": LABELS, "solver": "fast", "n_jobs": 1, "incomplete": "keep"}
    predictions = without, without + effect
    result = checked_match(table, "t", "y", covariates, predictions=predictions, **options)
    result.heterogeneity()
    return result.fit, result.annotations


def planted_result():
    """Its search has run, and nobody has said which way is better."""
    return ahb.Result(*_fit_and_annotations())


def split(covariate, over=None, up_to=None, levels=None, missing=False):
    return Split(covariate=covariate, over=over, up_to=up_to, levels=levels, missing=missing)
