"""Small results for the figures and the pages. Supplied predictions keep them quick."""

from functools import cache

import numpy as np
import pandas as pd

import ahb
from tests.invariants import checked_match

CITY = "<b>city</b> %{y}"


def quick_match(table, outcome, covariates, predictions=None, **options):
    predictions = predictions or (table["true_y0"], table["true_y0"] + table["true_effect"])
    return checked_match(table, "t", outcome, covariates, predictions=predictions, **options)


@cache
def awkward_result():
    """A binary outcome, the ATE, IDs, dates, markup, missing values and a pile of zeros."""
    table, draw = ahb.simulate("linear", 300), np.random.default_rng(0)
    days = pd.to_timedelta((table["x1"] * 900).round(), unit="D")
    table["joined"] = pd.Timestamp("2020-01-01") + days
    table[CITY] = draw.choice(["</script>", "=1+1", "Lyon", None], len(table))
    table["x.2"] = (table["x2"] - 0.3).clip(lower=0).mask(draw.random(len(table)) < 0.15)
    table["age"] = draw.integers(20, 40, len(table))
    table["ok"] = np.where(table["y"] > 4, "Yes", "No")
    table["id"] = [f"P{row:03}" for row in table.index]
    risks = table["true_y0"] / 10, (table["true_y0"] + table["true_effect"]) / 10
    covariates = ["joined", CITY, "x.2", "age"]
    return quick_match(table, "ok", covariates, risks, estimand="ATE", id_column="id")


@cache
def steep_result():
    return quick_match(ahb.simulate("steep_flat", 400), "y", ["x1"], gamma=2.0)


@cache
def heavy_result():
    """Income, wealth and the effects have long tails, and a yes or no matters much."""
    draw, n = np.random.default_rng(0), 600
    income, owner = 1000 * draw.lognormal(3, 0.7, n), draw.integers(0, 2, n)
    income[:6] *= 300
    without = income + 30_000 * owner
    t = draw.integers(0, 2, n)
    wealth = without + t * income / 4 + draw.normal(0, 500, n)
    table = pd.DataFrame({"t": t, "wealth": wealth, "income": income, "owner": owner})
    table = table.assign(age=draw.integers(25, 65, n))
    table.loc[10:14, "income"] = np.nan
    predictions = without, without + income / 4
    return quick_match(table, "wealth", ["owner", "income", "age"], predictions, solver="fast")
