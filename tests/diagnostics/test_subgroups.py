import json

import numpy as np
import pandas as pd
import pytest

import ahb
from tests.diagnostics.studies import CITY, VARIANTS, messy_table, quick_match, variant


@pytest.fixture(scope="module")
def result():
    """`side` is no covariate and no confounder, yet it shifts the outcome by 3."""
    table = messy_table(600, seed=1)
    rng = np.random.default_rng(2)
    table["side"] = rng.choice(["left", "right"], 600)
    y = table["y"] = table.y + 3 * (table.side == "left")
    table = table.assign(
        copy=y,
        falling=-np.exp(y / 3),
        rounded=y.round(),
        noisy=y + rng.normal(size=600) / 10,
        high=np.where(y > 11, "yes", "no"),
        gain=y - table.age,
        only_if_high=table.age.where(y > 11),
        lottery=rng.random(600),
    )
    return quick_match(table)


@pytest.mark.parametrize("name", VARIANTS)
def test_everyone_is_the_headline_and_bands_share_out_the_units(name):
    result = variant(name)
    whole = result.subgroup(result.units.index, chosen_on="age")
    for key in ("estimate", "low", "risk_ratio"):
        assert whole[key] == pytest.approx(getattr(result.effect, key))
    assert json.loads(json.dumps(whole, allow_nan=False)) == whole
    for column in ("age", "dose", "day", CITY, "f0"):
        table = result.subgroups(column, bands=2)
        assert table.units.sum() == len(result.units) and table.index.is_unique
        assert (table.estimate.isna() == table.reason.notna()).all()


def test_a_planted_difference_in_effects_is_found():
    result = variant("ATE")
    for chosen, truth in ((result.fit.table.age > 40, 3), (result.fit.table.age <= 40, 1)):
        found = result.subgroup(chosen, chosen_on="age")
        assert abs(found["estimate"] - truth) < 3 * found["se"] < 1
    by_arm = result.subgroups("t").estimate
    assert by_arm["1"] > by_arm["0"]


def test_a_column_that_is_no_covariate_does_not_pass_for_an_effect(result):
    table = result.fit.table
    truths = (table.f1 - table.f0)[table.t == 1].groupby(table.side).mean()
    found = result.subgroups("side")
    assert ((found.estimate - truths).abs() < 0.6).all()
    assert found.note.str.contains("not a covariate").all()
    assert result.subgroups("lottery").estimate.notna().all()
    only_treated = result.subgroup((table.side == "left") & (table.t == 1), chosen_on="side")
    assert only_treated["estimate"] is None and "both arms" in only_treated["reason"]


@pytest.mark.parametrize(
    "column", ["y", "copy", "falling", "rounded", "noisy", "high", "gain", "only_if_high"]
)
def test_the_outcome_in_disguise_gets_counts_only(result, column):
    found = result.subgroups(column)
    assert found.estimate.isna().all() and found.units.sum() == len(result.units)
    assert found.reason.str.contains("the outcome").all()
    assert result.subgroup(result.units.index[:50], chosen_on=column)["estimate"] is None


@pytest.mark.parametrize("disguise", [lambda y: y**3, lambda y: y.clip(upper=y.quantile(0.4))])
def test_a_copy_of_the_outcome_among_the_covariates_gets_counts_only(disguise):
    table = messy_table(150).assign(copy=lambda rows: disguise(rows.y))
    result = quick_match(table, ["age", "copy"])
    assert result.subgroups("copy").estimate.isna().all()
    assert result.subgroups("copy", bands=2).reason.str.contains("gives away the outcome").all()
    assert "data.copy_of_outcome" in [finding.code for finding in result.findings]


def test_an_honest_column_is_estimated_however_well_the_outcome_is_predicted():
    rng = np.random.default_rng(0)
    (x, z, noise), t = rng.normal(size=(3, 600)), rng.integers(0, 2, 600)
    table = pd.DataFrame({"x": x, "z": z, "t": t, "y": 10 * x + 2 * z + t + noise})
    result = ahb.match(table, "t", "y", ["x"], solver="fast", predictions=(10 * x, 10 * x + 1))
    found = result.subgroups("z", bands=2)
    assert ((found.estimate - 1).abs() < 3 * found.se).all()


def test_a_binary_outcomes_copy_gets_counts_only():
    table = messy_table(150).assign(word=lambda rows: rows.event.map({0: "well", 1: "ill"}))
    found = quick_match(table, ["age"], outcome="event").subgroups("word")
    assert found.reason.str.contains("gives away the outcome").all()


def test_a_selection_needs_its_origin_and_a_false_one_is_caught(result):
    table, best = result.fit.table, result.units.cate.nlargest(60).index
    older = table.age > 40
    assert "chosen_on" in result.subgroup(older)["reason"]
    assert result.subgroup(older)["units"] == (older & (table.t == 1)).sum()
    assert "estimated effects" in result.subgroup(best, chosen_on="cate")["reason"]
    assert "estimated effects" in result.subgroup(best, chosen_on="age")["reason"]
    for mask in (table.y > 11, older & (table.y > 13)):
        assert "the outcome" in result.subgroup(mask, chosen_on="age")["reason"]
    same = [older, older[::-1], older.to_numpy(), list(table.index[older])]
    assert (
        len({result.subgroup(units, chosen_on="age")["estimate"] for units in same} - {None}) == 1
    )
    assert all(result.subgroup(units, chosen_on="age")["reason"] is None for units in same)


def test_a_small_selection_gets_counts_only(result):
    for count in (0, 1, 9):
        found = result.subgroup(result.units.index[:count], chosen_on="age")
        assert found["units"] == count and found["se"] is None and "needs 10" in found["reason"]


def test_a_mask_is_never_read_as_ids():
    table = messy_table(150).reset_index(drop=True).assign(key=np.arange(150)[::-1])
    result, older = quick_match(table, ["age"], id_column="key"), table.age > 40
    assert result.subgroup(table.loc[older, "key"])["units"] == (older & (table.t == 1)).sum()
    # Even a mask in index order cannot be placed: the table may have been matched sorted.
    for mask in (older, older[::-1]):
        with pytest.raises(ahb.InputError, match="indexed by"):
            result.subgroup(mask)


@pytest.mark.parametrize("units", ["age > 3", ["nobody"], [True, False], pd.DataFrame()])
def test_a_selection_that_names_no_units_is_refused(result, units):
    with pytest.raises(ahb.InputError):
        result.subgroup(units, chosen_on="age")


def test_a_top_few_that_splits_a_tie_is_caught_and_a_lottery_is_not():
    table = messy_table(200).assign(y=lambda rows: rows.y.round())
    result, treated = quick_match(table, ["age"]), table[table.t == 1]
    top = treated.y.nlargest((treated.y > treated.y.median()).sum() + 1).index
    assert "the outcome" in result.subgroup(top, chosen_on="age")["reason"]
    for fitted in (result, variant("binary")):
        for seed in range(5):
            drawn = fitted.units.sample(40, random_state=seed).index
            assert fitted.subgroup(drawn, chosen_on="age")["reason"] is None


@pytest.mark.parametrize("name", ["ATT", "ATC", "ATE", "published"])
def test_the_arms_counts_are_of_the_units_and_their_matches(name):
    result = variant(name)
    fit, older = result.fit, result.fit.study.values("age") > 40
    many = fit.focal[older[fit.focal]]
    # With an estimate, too few for one, and chosen in an unknown way.
    for units, chosen_on in ((many, "age"), (many[:3], "age"), (many, None)):
        used = list({*units, *(row for unit in units for row in fit.matching.matches(unit).index)})
        found = result.subgroup(list(fit.unit_ids[units]), chosen_on=chosen_on)
        treated = fit.study.t[used].sum()
        assert (found["n_treated"], found["n_control"]) == (treated, len(used) - treated)
        assert found["units"] == len(units) and 0 < treated < len(used)


def test_matches_are_counted_inside_a_subgroup_on_another_column(result):
    table, found = result.fit.table, result.subgroups("side")
    controls = (table.t == 0).groupby(table.side).sum()
    assert (found.n_treated == found.units).all()
    assert found.n_control.between(found.effective_size, controls[found.index]).all()
