"""One small study with censoring, sampling weights, clusters and many identical rows."""

from functools import cache

import numpy as np
import pandas as pd

from tests.invariants import checked_match

HORIZON = 180
LABELS = {"died": "Death", "wt": "Survey <b>weight</b>", "t=1": "Catheter", "t=0": "Usual care"}


@cache
def followed_table():
    draw, n = np.random.default_rng(0), 400
    age = np.where(draw.random(n) < 0.3, 60, draw.integers(40, 90, n))
    frail, t = draw.integers(0, 2, n), draw.integers(0, 2, n)
    rate = np.exp((age - 65) / 25 + 0.5 * frail) / 300
    death, lost = np.ceil(draw.exponential(1 / rate)), np.ceil(draw.exponential(400, n))
    table = pd.DataFrame({"t": t, "age": age, "frail": frail, "site": draw.integers(0, 40, n)})
    table = table.assign(died=1 * (death <= lost), days=np.minimum(death, lost))
    table.loc[:3, ["died", "days"]] = [[1, HORIZON], [0, HORIZON], [1, HORIZON + 1], [0, 1]]
    weights = draw.integers(100, 900, n) * (1 + 3 * table["died"])
    return table.assign(wt=weights, risk=-np.expm1(-rate * HORIZON))


@cache
def followed_result(**options):
    table = followed_table()
    roles = {"duration": "days", "horizon": HORIZON, "time_unit": "days", "labels": LABELS}
    roles |= {"sample_weight": "wt", "cluster": "site", "predictions": (table["risk"],) * 2}
    return checked_match(table, "t", "died", ["age", "frail"], solver="fast", **roles | options)


def told(unit, horizon=HORIZON):
    """What happened to a unit, from the table alone."""
    died, days = followed_table().loc[unit, ["died", "days"]]
    if days > horizon or (days == horizon and not died):
        return f"No event by {horizon} days"
    return f"{'Event' if died else 'Censored'} at {days:.0f} day{'s' * int(days != 1)}"


def with_censored_match(result):
    """A unit that has one, among few enough matches that each has a line."""
    for unit in result.units.index:
        matches = result.matches(unit)
        if len(matches) <= 12 and (matches["status"] == "censored").any():
            return unit
    raise AssertionError("no unit has a censored match")
