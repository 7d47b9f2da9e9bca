"""Given the same weights, the numbers are those of R's survival and survey (reference.R)."""

import json

import numpy as np
import pandas as pd
import pytest

from ahb.diagnostics.balance import balance_statistics
from ahb.effects.survival import estimate_survival
from ahb.study.estimand import ATT
from ahb.study.follow_up import FollowUp
from ahb.study.outcome import Outcome
from tests.invariants import checked_match
from tests.survival.reference import HERE, HORIZON

STORED = json.loads((HERE / "reference.json").read_text())
TABLE = pd.read_csv(HERE / "patients.csv")
COLUMNS = {name: column.to_numpy() for name, column in TABLE.items()}


@pytest.mark.parametrize("units", ["patients", "wards"])
def test_curves_restricted_mean_and_hazard_ratio(units):
    follow_up = FollowUp(
        COLUMNS["months"], COLUMNS["died"] == 1, HORIZON, COLUMNS["censoring_ratio"]
    )
    clusters = COLUMNS["ward"] if units == "wards" else None
    outcome = Outcome("died", COLUMNS["died"], 1, None, clusters, COLUMNS["sampling"], follow_up)
    found, stored = estimate_survival(COLUMNS["t"] == 1, COLUMNS["weight"], outcome), STORED[units]
    for arm, stratum in (("treated", "t=1"), ("control", "t=0")):
        curve = found.curves[found.curves.arm == arm].set_index("time")
        monthly = curve.reindex(np.arange(HORIZON + 1.0), method="ffill")
        assert monthly.survival.tolist() == pytest.approx(stored["survival"][stratum])
        assert monthly.se.tolist() == pytest.approx(stored["se"][stratum])
    ratio, mean = found.hazard_ratio, found.rmst
    assert (ratio.estimate, ratio.log_se) == pytest.approx(
        (stored["hazard_ratio"], stored["log_se"])
    )
    assert [mean.treated, mean.control, mean.se] == pytest.approx(
        [*stored["rmst"], stored["rmst_se"]]
    )


def test_weighted_means_before_matching():
    flat, stored = np.zeros((2, len(TABLE))), STORED["unmatched"]
    roles = {"sample_weight": "sampling", "cluster": "ward"}
    result = checked_match(TABLE, "t", "stay", ["age", "severity"], predictions=flat, **roles)
    age, step = result.balance().loc["age"], result.steps.loc["unmatched"]
    control, treated = stored["means"]["age"]
    assert (age.mean_control_before, age.mean_treated_before) == pytest.approx((control, treated))
    assert step.estimate == pytest.approx(stored["difference"])
    # survey corrects less for few clusters, and a variance by the count of rows, not their weights.
    assert 1 < step.se / stored["se"] < 1.1
    smd = (treated - control) / stored["age_variance"] ** 0.5
    assert age.smd_before == pytest.approx(smd, rel=0.01)


@pytest.mark.parametrize("name", ["age", "stay"])
def test_weighted_means_after_matching(name):
    found = balance_statistics(1.0 * COLUMNS[name], COLUMNS["t"] == 1, [COLUMNS["weight"]], ATT)
    assert found[:-3:-1, 0] == pytest.approx(STORED["matched"]["means"][name])
