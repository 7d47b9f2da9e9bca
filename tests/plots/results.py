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
