"""Against MatchIt's stored results; matchit.R makes them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ahb.baselines.methods import run_baseline
from ahb.diagnostics.balance import balance_statistics
from ahb.matching.smd import covariate_terms
from tests.diagnostics.studies import quick_match

HERE = Path(__file__).parent
STORED = json.loads((HERE / "matchit.json").read_text())
TABLE = pd.read_csv(HERE / "matchit.csv")


@cache
def matched(estimand):
    return quick_match(TABLE, ["a", "b", "flag", "site"], estimand=estimand)


@pytest.mark.parametrize("case", [case for case in STORED if case != "version"])
def test_weights_estimate_and_balance(case):
    (method, estimand), stored = case.split(), STORED[case]
    fit = matched(estimand).fit
    baseline = run_baseline(fit, method)
    assert baseline.effect.estimate == pytest.approx(stored["estimate"])
    ours, theirs = matched(estimand).baseline_units(method).weight, pd.Series(stored["weights"])
    shares = [w / w.groupby(TABLE.t).transform("sum") for w in (ours, theirs)]
    np.testing.assert_allclose(*shares, atol=1e-9)

    weightings = [np.ones(len(TABLE)), baseline.weights]
    terms = covariate_terms(fit.study)
    found = np.array(
        [balance_statistics(x.values, fit.study.t, weightings, fit.study.estimand) for x in terms]
    )
    for row, statistic in enumerate(("smd", "variance_ratio", "ks")):
        for column, stage in enumerate(("before", "after")):
            expected = np.array(stored[f"{statistic}_{stage}"], float)
            np.testing.assert_allclose(found[:, row, column], expected, atol=1e-8)
