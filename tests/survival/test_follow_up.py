from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.effects.censoring import weighted_for_censoring
from ahb.effects.survival import estimate_survival
from ahb.fit.pipeline import check_inputs
from ahb.prediction.trained import trained_models
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.study.encoding import build_study
from ahb.study.follow_up import FollowUp
from ahb.study.outcome import Outcome
from ahb.tables.profile import levels_of
from benchmarks.censoring import COVARIATES, HORIZON, population
from tests.invariants import checked_match
from tests.studies import patients

TABLE = patients(200)
TIMES = {"duration": "months", "horizon": 24}
DATES = {"start_date": "seen", "end_date": "death", "last_contact": "contact", "horizon": 24}


def quick(table=TABLE, **options):
    risks = np.full((2, len(table)), 0.4) + 0.1 * table.severity.to_numpy()
    return checked_match(table, "t", "died", ["age", "severity"], predictions=risks, **options)


def dated(table=TABLE):
    seen = pd.Timestamp("2020-01-01 07:13") + pd.to_timedelta(table.age * 3, "D")
    end = seen + pd.to_timedelta(table.months, "D")
    # The dead were last seen alive some time before.
    contact = end.where(table.died == 0, seen)
    return table.assign(seen=seen, death=end.where(table.died == 1), contact=contact)


@pytest.fixture(scope="module")
def result():
    return quick(**TIMES)


def test_without_censoring_it_is_a_match_on_the_event_by_the_horizon():
    table = TABLE.assign(months=TABLE.months.where(TABLE.died == 1, 24))
    timed = quick(table, **TIMES)
    plain = quick(table.assign(died=table.died * (table.months <= 24)))
    assert timed.effect == plain.effect
    found, weights = timed.survival(), timed.weights
    for arm, name in enumerate(["control", "treated"]):
        own, curve = table[table.t == arm], found.curves[found.curves.arm == name]
        alive = (own.died == 0) | (own.months > 24)
        assert curve.survival.iloc[-1] == pytest.approx(
            np.average(alive, weights=weights[own.index])
        )
        lived = np.average(own.months.clip(upper=24), weights=weights[own.index])
        assert getattr(found.rmst, name) == pytest.approx(lived)
        assert curve.at_risk.iloc[-1] == ((own.months >= 24) & (weights[own.index] > 0)).sum()
        assert ((curve.low <= curve.survival) & (curve.survival <= curve.high)).all()


@pytest.mark.parametrize("design", ["proportional", "curved", "visits"])
def test_the_weighted_outcome_has_the_true_risk_where_kaplan_meier_has_not(design):
    table = population(design, 12_000, 0)
    roles = Roles("t", "event", COVARIATES, duration="time", horizon=HORIZON, cluster=None)
    study = build_study(table, roles)
    blind = weighted_for_censoring(replace(study, x=study.x * 0))
    true = (table.time1.iloc[study.positions] <= HORIZON).to_numpy()[study.t].mean()
    assert weighted_for_censoring(study).outcome.values[study.t].mean() == pytest.approx(
        true, abs=0.015
    )
    assert abs(blind.outcome.values[study.t].mean() - true) > 0.025


def test_order_units_of_time_and_dates_change_nothing(result):
    shuffled = quick(TABLE.sample(frac=1, random_state=1), **TIMES)
    assert shuffled.effect == result.effect and shuffled.survival().rmst == result.survival().rmst
    years = quick(TABLE.assign(months=TABLE.months / 12), duration="months", horizon=2)
    assert years.effect == result.effect
    assert years.survival().rmst.high == pytest.approx(result.survival().rmst.high / 12)
    table = dated()
    counts = {
        name: (table[name] - table.seen.min()).dt.days for name in ("seen", "death", "contact")
    }
    for each in (table, table.assign(**counts), table.astype(dict.fromkeys(counts, "str"))):
        assert quick(each, **DATES).effect == result.effect
    spans = quick(TABLE.assign(months=pd.to_timedelta(TABLE.months, "D")), **TIMES)
    assert spans.effect == result.effect and spans.fit.study.roles.time_unit == "days"


def test_what_happens_after_the_horizon_changes_nothing(result):
    later = TABLE.months > 24
    changed = TABLE.assign(died=TABLE.died.mask(later, 0), months=TABLE.months.mask(later, 99))
    assert quick(changed, **TIMES).effect.estimate == pytest.approx(result.effect.estimate)


def test_it_survives_saving_and_its_models_come_back(tmp_path):
    result = checked_match(TABLE, "t", "died", ["age", "severity"], holdout=0.4, **TIMES)
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    pd.testing.assert_frame_equal(loaded.survival().curves, result.survival().curves)
    assert loaded.survival().hazard_ratio == result.survival().hazard_ratio
    predicted = trained_models(loaded.fit).models.predict(loaded.fit.study.x)
    assert predicted.f0 == pytest.approx(result.fit.models.predict(result.fit.study.x).f0)


def test_an_arm_without_events_has_a_band_and_no_hazard_ratio():
    found = quick(TABLE.assign(died=TABLE.died * (1 - TABLE.t)), **TIMES).survival()
    treated = found.curves[found.curves.arm == "treated"]
    assert np.isnan(found.hazard_ratio.estimate) and found.rmst.treated == 24
    assert treated.survival.tolist() == [1, 1] and treated.low.iloc[-1] < 0.96


def test_one_event_on_a_light_match_is_no_evidence_of_a_hazard_ratio():
    t, events = np.arange(200) < 100, np.isin(np.arange(200), (0, 100))
    follow_up = FollowUp(np.where(events, 5.0, 10.0), events, 10, np.ones(200))
    outcome = Outcome("died", 1.0 * events, 1, follow_up=follow_up)
    ratio = estimate_survival(t, np.where(events & ~t, 0.02, 1), outcome).hazard_ratio
    assert np.log(ratio.estimate) > 2.5 * ratio.log_se
    assert ratio.low < 1 < ratio.high < np.inf


def test_a_horizon_that_few_reach_fails_the_verdict(result):
    late = (TABLE.t == 1) & (TABLE.months > 12) & (TABLE.index % 10 > 0)
    thin = quick(
        TABLE.assign(died=TABLE.died.mask(late, 0), months=TABLE.months.mask(late, 12)), **TIMES
    )
    codes = [[f["code"] for f in each.verdict()["findings"]] for each in (thin, result)]
    assert ["weights.follow_up" in each for each in codes] == [True, False]


def changed(table, name, row, value):
    return table.assign(**{name: table[name].mask(table.index == row, value)})


ALIVE, DEAD = (TABLE.index[(TABLE.died == k) & TABLE.months.between(2, 20)][0] for k in (0, 1))
FIRST_DAY = dated().seen[ALIVE] + pd.Timedelta(days=1)


@pytest.mark.parametrize(
    ("table", "roles", "message"),
    [
        (changed(TABLE, "months", 7, -2), TIMES, r'"months" has "-2.0" in data row 8 \(index 7\)'),
        (TABLE, TIMES | {"horizon": 37}, r'past the follow-up .*\("months"\) is 36, in data row'),
        (TABLE.assign(months=TABLE.months + 30), TIMES, "No event comes by the `horizon` of 24"),
        (TABLE, {"duration": "months"}, "needs a `horizon`.* longest up to 36"),
        (TABLE, {"horizon": 24}, "Name its column as `duration`"),
        (TABLE, TIMES | {"duration": "died"}, '"died" is the outcome'),
        (TABLE, TIMES | {"duration": "age"}, "Remove it from the covariates"),
        (TABLE.assign(died=TABLE.ward % 3), TIMES, "a column of two values"),
        (TABLE.assign(died=TABLE.ward % 3), TIMES | {"event": 2}, "Competing events then count"),
        (TABLE.assign(died=TABLE.died.map({1: 1})), TIMES, r"only 1 .* empty in .*data row"),
        (TABLE.assign(months=np.nan), TIMES, '"months" is empty, so no row has a time'),
        (
            TABLE.assign(months=TABLE.months * TABLE.died),
            TIMES,
            "without the event have a time of 0",
        ),
        (dated().fillna({"death": pd.Timestamp("2099-12-31")}), DATES, '"2099-12-31.*share it'),
        (dated(), TIMES | {"duration": "seen"}, "holds dates"),
        (dated(), DATES | {"duration": "months"}, "Keep only one"),
        (dated(), DATES | {"time_unit": "months"}, "counted in days"),
        (dated(), DATES | {"last_contact": "months"}, '"seen" holds dates and "months" does not'),
        (dated(), DATES | {"last_contact": None}, r'"death" is empty in data row.*`last_contact`'),
        (changed(dated(), "death", DEAD, pd.Timestamp(0)), DATES, 'not on or after "seen"'),
        (changed(dated(), "death", ALIVE, FIRST_DAY), DATES, '"died" says that there was none'),
    ],
)
def test_refusals(table, roles, message):
    with pytest.raises(ahb.InputError, match=message):
        check_inputs(table, Roles("t", "died", ("age", "severity"), **roles), Settings())


def test_a_stray_missing_time_is_a_missing_outcome():
    flow = quick(changed(TABLE, "months", DEAD, np.nan), **TIMES).flow
    assert flow.loc["missing outcome"].sum() == 1
    with pytest.raises(ahb.InputError, match="not a time to an event"):
        quick().survival()


@pytest.mark.parametrize("name", ["CNSR", "is_censored", "cens"])
def test_a_column_named_for_censoring_must_say_which_level_is_the_event(name):
    table, roles = TABLE.assign(**{name: 1 - TABLE.died}), Roles("t", name, ("age",), **TIMES)
    with pytest.raises(ahb.InputError, match=r"which means censored.*`event`"):
        build_study(table, roles)
    study = build_study(table, replace(roles, event=0))
    assert (study.outcome.follow_up.events == TABLE.died.iloc[study.positions]).all()
    assert levels_of(table, name).needs_question and not levels_of(table, "died").needs_question


@pytest.mark.parametrize(("mark", "event"), [(1, 1), ("dead", "dead"), (True, None)])
def test_every_row_may_end_with_the_event(mark, event):
    roles = Roles("t", "died", ("age",), event=event, **TIMES)
    study = build_study(TABLE.assign(died=mark), roles)
    assert (study.outcome.values == (TABLE.months.iloc[study.positions] <= 24)).all()


def test_events_that_come_to_light_long_after_the_last_contact_call_for_care():
    def codes(table):
        roles = Roles("t", "died", ("age", "severity"), **DATES)
        return [each.code for each in check_inputs(table, roles, Settings()).decisions]

    table = dated()
    assert "data.unseen" in codes(table)
    in_touch = table.assign(contact=(table.death - pd.Timedelta(hours=1)).fillna(table.contact))
    assert "data.unseen" not in codes(in_touch)
