"""Further outcomes on the same matches."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.diagnostics.outcomes import checked_outcome
from ahb.fit.further import observed_matching
from ahb.matching.smd import worst_smd
from ahb.study.further import further_roles
from ahb.wording.outcomes import outcome_lines
from tests.outcomes.patients import match, patients, timed_result

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")


def matching_for(result, column):
    further = checked_outcome(result.fit, further_roles(result.fit.study.roles, column))
    return further, observed_matching(result.fit, further)


@pytest.fixture(scope="module")
def table():
    return patients()


@pytest.fixture(scope="module")
def plain(table):
    return match(table).fit


@pytest.fixture(scope="module")
def timed():
    return timed_result().fit


def test_a_further_outcome_is_estimated_remembered_saved_and_removed(plain, tmp_path):
    result = ahb.Result(plain)
    assert result.effect_on("died") == result.effect and not result.annotations.outcomes
    effect = result.effect_on("cost", outcome_unit="$")
    assert effect.estimand == "ATT" and effect.low < 3 < effect.high and effect.se < 0.2
    json.dumps(result.annotations.stored, allow_nan=False)

    result.relabel({"cost": "Cost of care"})
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    headline, line = outcome_lines(loaded.fit, loaded.annotations.outcomes)
    assert (headline.effect, headline.kind) == (result.effect, "yes/no")
    assert (line.label, line.effect, line.missing_text) == ("Cost of care", effect, "")
    assert line.effect_text == f"+${effect.estimate:.2f}"
    assert line.treated_mean - line.control_mean == pytest.approx(effect.estimate)
    assert loaded.effect_on("cost") == effect and len(loaded.annotations.outcomes) == 1

    loaded.remove_outcome("cost")
    assert not loaded.annotations.outcomes
    with pytest.raises(ahb.InputError, match="not a further outcome"):
        loaded.remove_outcome("cost")


def test_the_order_of_the_table_changes_nothing(table):
    options = {"sample_weight": "weight", "cluster": "ward", "estimand": "ATE"}
    one, other = (
        match(rows, **options).effect_on("score")
        for rows in (table, table.sample(frac=1, random_state=1).reset_index(drop=True))
    )
    assert one.estimand == other.estimand
    assert (one.estimate, one.se) == pytest.approx((other.estimate, other.se), rel=1e-7)


def test_tied_rows_do_not_change_folds_with_the_order(table, plain):
    effect = ahb.Result(plain).effect_on("cost")
    assert match(table.iloc[::-1]).effect_on("cost") == effect


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_missing_values_leave_their_weight_to_the_other_matches_in_the_box(table, estimand):
    result = match(table, estimand=estimand, adjust=False, sample_weight="weight")
    differences = {}
    for unit in result.units.index[table["score"][result.units.index].notna()]:
        others = result.group(unit).query(f"t != {table['t'][unit]}").dropna(subset="score")
        if len(others):
            gap = table["score"][unit] - np.average(others["score"], weights=others["weight"])
            differences[unit] = gap if table["t"][unit] else -gap
    effect = result.effect_on("score")
    expected = np.average([*differences.values()], weights=table["weight"][[*differences]])
    assert effect.estimate == pytest.approx(expected)
    assert effect.estimand.startswith(f"effect among {len(differences)} of {len(result.units)}")


def test_nobody_new_comes_in_and_balance_is_restored(table, plain):
    result = ahb.Result(plain)
    further, matching = matching_for(result, "score")
    ids, has = plain.unit_ids[further.observed], table["score"].notna()
    untilted = pd.Series(0.0, ids)
    for row in np.flatnonzero(matching.is_focal):
        before, after = result.matches(ids[row])["weight"], matching.matches(row)
        before = before[has[before.index]]
        assert set(ids[after.index]) == set(before.index) and after.sum() == pytest.approx(1)
        untilted[ids[row]] = 1
        untilted[before.index] += before / before.sum()
    tilted, plainly = (worst_smd(further.study, w)[0] for w in (matching.weights, untilted.array))
    assert tilted <= plainly and tilted < 0.1

    with pytest.warns(ahb.MatchWarning, match="the treatment may decide who has it"):
        effect = result.effect_on("score")
    assert effect.low < 3 < effect.high
    line, lacking = outcome_lines(plain, result.annotations.outcomes)[1], table[~has]
    assert line.units_missing == lacking["t"].sum()
    assert line.matches_missing == (result.weights[lacking.index[lacking["t"] == 0]] > 0).sum()


def test_a_unit_without_a_match_left_leaves(table, plain):
    unit = ahb.Result(plain).units.index[0]
    gone = table.index.isin(ahb.Result(plain).matches(unit).index)
    result = match(table.assign(cost=table["cost"].mask(gone)))
    further, matching = matching_for(result, "cost")
    assert unit not in result.fit.unit_ids[further.observed][matching.is_focal]
    effect = result.effect_on("cost")
    line = outcome_lines(result.fit, result.annotations.outcomes)[1]
    assert line.units_missing == 0 < line.units_unmatched == len(result.units) - line.units
    assert "no match left" in line.missing_text and effect.estimand.startswith("effect among")


def test_a_time_to_an_event_can_be_further_or_have_another_horizon(table, plain, timed):
    result = ahb.Result(timed)
    assert result.effect_on(horizon=40) == result.effect_on("died") == result.effect
    earlier = result.effect_on(horizon=9)  # before anyone is censored
    by_then = table.assign(early=table["died"] * (table["days"] <= 9))
    as_yes_or_no = match(by_then, duration="days", horizon=40).effect_on("early")
    assert earlier.treated_risk == pytest.approx(by_then.query("t == 1")["early"].mean())
    assert earlier.estimate == pytest.approx(as_yes_or_no.estimate, abs=earlier.se / 4)
    headline, line = outcome_lines(timed, result.annotations.outcomes)
    assert line.label == "Death, by 9 days" and 0 < line.rmst.treated < 9
    assert headline.hazard_ratio == result.survival().hazard_ratio

    further = ahb.Result(plain).effect_on("died", duration="days", horizon=40)
    assert further.estimate == pytest.approx(result.effect.estimate, abs=result.effect.se / 2)


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ("t", {}, "is the treatment"),
        ("age", {}, "run it as a placebo"),
        ("days", {}, "censored in .* rows"),
        ("costs", {}, 'Did you mean "cost"'),
        ("home", {}, "Say which of them is the event"),
        ("home", {"event": "own", "horizon": 30}, "needs a time to the event"),
        ("died", {"horizon": 5000}, "past the follow-up .* in data row"),
        ("died", {"event": 0}, "the other value means censored"),
        ("died", {"horizon": -1}, "above 0"),
    ],
)
def test_refusals(timed, column, options, message):
    with pytest.raises(ahb.InputError, match=message):
        ahb.Result(timed).effect_on(column, **options)


def test_a_holdout_and_the_weight_and_a_column_that_an_arm_lacks(table):
    table = table.assign(dose=table["cost"].where(table["t"] == 1))
    result, turned = (
        match(rows, holdout=0.3, sample_weight="weight") for rows in (table, table.iloc[::-1])
    )
    effect = result.effect_on("cost")
    assert turned.effect_on("cost") == effect
    assert effect.estimand == result.effect.estimand and abs(effect.estimate - 3) < 3 * effect.se
    with pytest.raises(ahb.InputError, match="is the sampling weight"):
        result.effect_on("weight")
    with pytest.raises(ahb.InputError, match="and 0 control rows"):
        result.effect_on("dose")


def test_an_arm_without_events_gives_no_risk_ratio(table, plain):
    took_part = table["t"] * (table["cost"] > 8)
    effect = ahb.Result(replace(plain, table=table.assign(part=took_part))).effect_on("part")
    assert (effect.control_risk, effect.risk_ratio, effect.ratio_high) == (0, None, np.inf)
    assert effect.estimate == pytest.approx(took_part.sum() / table["t"].sum())


def test_a_run_of_format_1_takes_further_outcomes():
    fit = ahb.load(Path(__file__).parents[1] / "fit" / "format-1.ahb").fit
    whole = fit.table["f0"] + 5 * fit.table["t"]
    some = whole.where(np.arange(len(whole)) % 6 > 0)
    result = ahb.Result(replace(fit, table=fit.table.assign(whole=whole, some=some)))
    assert result.effect_on("whole").estimand == result.effect.estimand
    effect = result.effect_on("some")
    assert effect.low < 5 < effect.high and effect.estimand != result.effect.estimand


def test_the_runs_duration_keeps_its_unit():
    result = timed_result()
    with pytest.raises(ahb.InputError, match='"days" is in days, and `time_unit` converts nothing'):
        result.effect_on(horizon=2, time_unit="weeks")
    roles = further_roles(result.fit.study.roles, "home", duration="days", horizon=9)
    assert roles.time_unit == "days"
