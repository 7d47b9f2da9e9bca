"""A programme that helps those in need and harms the others, and people who apply to it."""

from functools import cache

import numpy as np
import pandas as pd

import ahb
from tests.invariants import checked_match


def _people(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"x": rng.uniform(-1, 1, n).round(2), "town": rng.choice(["Ayr", "Ely"], n)}
    )


@cache
def _matched():
    rng, table = np.random.default_rng(1), _people(200, 0)
    table["t"] = rng.integers(0, 2, len(table))
    table["y"] = table["x"] * (1 + 4 * table["t"]) + rng.normal(0, 0.5, len(table))
    result = checked_match(
        table, "t", "y", ["x", "town"], labels={"x": "Need"}, solver="fast", n_jobs=1
    )
    result.heterogeneity()
    return result


def programme():
    """Each caller gets annotations of its own."""
    return ahb.Result(_matched().fit, _matched().annotations)


def applicants():
    """The first is unlike anyone in the study."""
    table = _people(20, 2)
    table.loc[0, "x"] = 9
    names = ["007", "=1+1", *(f"Okapi-{k}" for k in range(2, 20))]
    return table.assign(name=names, fee=100 + 10 * (table.index % 3))
