"""The checks, baselines, exports and report of a run on a time to an event, with weights too."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import r2_score, roc_auc_score

import ahb
from ahb.fit.preparation import prepare_study
from ahb.report.aggregates import aggregates
from ahb.roles import Roles
from ahb.settings import Settings
from tests.invariants import checked_match

HORIZON = 100
DATES = {"start_date": "start", "end_date": "died_on", "last_contact": "seen_on"}


@cache
def cohort(n=1200):
    """The treatment does nothing. Most of the treated at the site "leaky" are lost early."""
    rng = np.random.default_rng(0)
    x, entry = rng.normal(size=n), rng.integers(0, 600, n)
    t, site = rng.random(n) < expit(x / 2 - 0.5), rng.choice(["leaky", "tight"], n)
    time = np.ceil(rng.exponential(150 * np.exp(-x)))
    lost = np.ceil(rng.exponential(np.where((site == "leaky") & t, 80, 600)))
    end = np.minimum(lost, 660 - entry)  # the study closes on one day
    died, days = time <= end, np.minimum(time, end)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(entry, "D")
    exit_date = pd.Series(start + pd.to_timedelta(days, "D"))
    columns = {
        **{"x": x, "t": t, "died": died, "days": days, "site": site, "entry": entry},
        **{"start": start, "died_on": exit_date.where(died), "seen_on": exit_date.mask(died)},
        **{"span": pd.to_timedelta(days, "D"), "exit": exit_date, "weeks": days // 7},
        **{"early": died & (days <= 30), "by_horizon": died & (days <= HORIZON)},
        **{"lost": ~died & (days < HORIZON), "last_day": np.where(died, np.nan, entry + days)},
        **{"late": entry > 570, "before": x + rng.normal(size=n), "w": rng.uniform(1, 3, n)},
        **{"truth": time <= HORIZON, "risk": -np.expm1(-HORIZON / 150 * np.exp(x))},
    }
    return pd.DataFrame(columns)


def matched(table, **options):
    options = {"horizon": HORIZON, "solver": "fast", "cluster": None} | options
    return checked_match(table, "t", "died", ["x"], predictions=(table.risk,) * 2, **options)


@cache
def result():
    return matched(cohort(), sample_weight="w", **DATES)


@cache
def small():
    table = cohort().iloc[:250]
    options = {"duration": "span", "horizon": HORIZON, "sample_weight": "w", "solver": "fast"}
    return checked_match(table, "t", "died", ["x", "before"], **options)


@pytest.mark.parametrize(
    "column",
    ["died_on", "seen_on", "days", "exit", "weeks", "early", "by_horizon", "lost", "last_day"],
)
def test_what_tells_of_the_event_or_its_time_gives_no_subgroup_and_no_placebo(column):
    groups = result().subgroups(column)
    assert groups.estimate.isna().all() and groups.reason.str.contains("the outcome").all()
    with pytest.raises(ahb.InputError, match="outcome, so it cannot be a placebo"):
        result().placebo(column)


def test_columns_from_before_treatment_give_estimates():
    for column in ("x", "start", "entry"):
        assert result().subgroups(column, 2).estimate.notna().all()
    assert small().subgroups("w", 2).estimate.notna().all()
    assert small().subgroups("span").reason.str.contains("is part of the outcome").all()


def test_a_choice_on_the_time_is_seen_through_a_false_column():
    found = result().subgroup(cohort().days < 40, chosen_on="x")
    assert found["estimate"] is None and "range of the outcome" in found["reason"]


def test_a_subgroup_that_is_not_followed_to_the_horizon_has_only_counts():
    groups = result().subgroups("late")
    assert groups.estimate.notna().tolist() == [True, False]
    assert "were followed to the horizon" in groups.reason.iloc[1]


def test_a_subgroup_is_weighted_for_its_own_censoring():
    rng = np.random.default_rng(0)
    x, t, leaky = rng.normal(size=1000), *(rng.random((2, 1000)) < 0.5)
    # At one site the event is far more common, and so is the loss of the treated.
    time = rng.exponential(np.where(leaky, 50, 1000))
    lost = rng.exponential(np.where(leaky & t, 100, 5000))
    columns = {"died": time < lost, "days": np.minimum(time, lost), "risk": 0.5}
    found = matched(pd.DataFrame({"x": x, "t": t, "leaky": leaky, **columns}), duration="days")
    truth = pytest.approx((time <= HORIZON)[leaky & t].mean(), abs=0.05)
    assert found.subgroups("leaky").treated_risk.iloc[1] == truth
    assert found.units.counts_as[leaky[found.units.index]].mean() != truth


def test_model_fit_is_that_of_the_uncensored_events():
    found = result().model_fit().loc["treated"]
    rows = cohort()[cohort().t]
    options = {"sample_weight": rows.w}
    assert found.r2 == pytest.approx(r2_score(rows.truth, rows.risk, **options), abs=0.04)
    assert found.auc == pytest.approx(roc_auc_score(rows.truth, rows.risk, **options), abs=0.03)
    assert found.outcome_sd <= 0.5 < result().fit.outcome.values[result().fit.study.t].std()


def test_baselines_allow_for_censoring_and_say_so():
    found, table = result().compare().drop("naive"), cohort()
    assert found.note.str.contains("weighted for censoring").all()
    assert ((found.low < 0) & (found.high > 0)).all()
    unit = result().units.index[0]
    shown = result().compare_unit(unit, 10).values["died"].droplevel("method")
    assert shown.isna().any() and shown.isna().tolist() == table.lost[shown.index].tolist()


def test_reruns_keep_the_follow_up_and_a_placebo_drops_it():
    found = small().stability(seeds=1, relative_gammas=[1])
    roles = {"duration": "days", "horizon": HORIZON, "sample_weight": "w", "solver": "fast"}
    table = small().fit.table
    again = checked_match(table, "t", "died", ["x", "before"], seed=1, **roles)
    assert found["runs"][1]["estimate"] == pytest.approx(again.effect.estimate)
    plain = checked_match(table, "t", "before", ["x"], sample_weight="w", solver="fast")
    assert small().placebo("before")["estimate"] == pytest.approx(plain.effect.estimate)


def test_exports_show_the_follow_up_and_rebuild_the_headline(tmp_path):
    table = small().fit.table
    for what in ("rows", "effects", "matches", "groups"):
        small().export(what, tmp_path / f"{what}.csv")
    rows, effects, pairs, groups = (
        pd.read_csv(tmp_path / f"{what}.csv") for what in ("rows", "effects", "matches", "groups")
    )
    rows = rows.filter(like="ahb_").rename(columns=lambda name: name.removeprefix("ahb_"))
    lists = (rows, "unit"), (effects, "unit"), (pairs, "match"), (groups, "member")
    for lines, name in lists:
        expected = table.loc[lines[name], ["days", "died", "lost"]].to_numpy(float)
        assert (lines[["duration", "event", "censored"]].to_numpy() == expected).all()
    sums = (rows.weight * (rows.counts_as - rows.f0)).groupby(rows.treated).sum()
    assert (sums[1] - sums[0]) / len(effects) == pytest.approx(small().effect.estimate)


def test_a_report_withholds_the_means_of_a_few_real_events():
    table = cohort().iloc[:400]
    kept = table.index[table.by_horizon & table.t][:4]
    few = matched(
        table.assign(died=table.died & (~table.t | table.index.isin(kept))), duration="days"
    )
    assert len(np.unique(few.fit.outcome.values[few.fit.study.t])) > 20
    assert aggregates(few.fit, few.annotations)["account"] is None
    assert aggregates(small().fit, small().annotations)["account"]


def test_a_cause_of_censoring_alone_does_not_pass_for_a_confounder():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 3000))
    table = pd.DataFrame({"x": x, "z": np.where(rng.random(3000) < 0.4, np.nan, z)})
    table["t"] = rng.random(3000) < expit(z)
    roles = Roles("t", "died", ("x", "z"), duration="days", horizon=1, cluster=None)
    for of_event, of_censoring, is_left_out in ((0, 1, False), (1, 0, True)):
        time, lost = (rng.exponential(np.exp(slope * z)) for slope in (of_event, of_censoring))
        rows = table.assign(died=time < lost, days=np.minimum(time, lost))
        study = prepare_study(rows, roles, Settings()).study
        assert (len(study) < len(rows)) == is_left_out
