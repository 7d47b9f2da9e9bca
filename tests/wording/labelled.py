"""A study whose raw names are tokens that no sentence holds, each with a label."""

from functools import cache

import numpy as np
import pytest

import ahb
from tests.studies import mixed_table

TOKEN = "qzx"
HEBREW, ARABIC = "גיל", "المدينة"
LONG = "Score on the entrance examination, as the school reported it in the first autumn"
COVARIATES = ["qzx_age", "qzx_score", "qzx_city", "qzx_joined", "qzx_copy"]
LABELS = {
    "qzx_t": "Programme",
    "qzx_t=1": "Coaching <b>",
    "qzx_t=0": "Waiting list",
    "qzx_y": "Final mark",
    "qzx_ok": "Result",
    "qzx_age": HEBREW,
    "qzx_score": LONG,
    "qzx_city": ARABIC,
    "qzx_joined": "Day of joining",
    "qzx_copy": "Age in months",
    "qzx_member": "Club member",
    "qzx_f0": "Forecast",
    "qzx_school": "School",
    "qzx_fee": "Fee paid",
}


@cache
def _fit_and_checks(outcome):
    table, draw = mixed_table(200), np.random.default_rng(0)
    table["city"] = table["city"].replace({"Lyon": "Lyon, Rhône", "Oslo": "תל אביב"})
    table["ok"] = np.where(table["y"] > 13.5, "Passed", "Failed")
    table["copy"] = np.where(table.index < 4, -99, 12 * table["age"])  # for a stored finding
    table["school"], table["fee"] = table.index // 2, draw.uniform(900, 30_000, len(table))
    binary = outcome == "ok"
    f0 = ((table["f0"] - 9) / 10).clip(0.05, 0.7) if binary else table["f0"]
    with pytest.warns(ahb.MatchWarning, match='"Age in months" stands apart'):
        result = ahb.match(
            table.add_prefix("qzx_"),
            "qzx_t",
            f"qzx_{outcome}",
            COVARIATES,
            event="Passed" if binary else None,
            cluster="qzx_school",
            labels=LABELS,
            predictions=(f0, f0 + (table["age"] / 150 if binary else 2)),
            max_width={"qzx_age": 12},
            solver="fast",
            n_jobs=1,
        )
    result.placebo("qzx_age", also_drop=["qzx_copy"])
    result.stability(relative_gammas=[1.0])
    result.compare(["naive", "prognostic"])
    return result.fit, result.annotations


def labelled_result(outcome="y"):
    """With its slow checks. `outcome` is "y", or "ok" for a yes/no one."""
    return ahb.Result(*_fit_and_checks(outcome))
