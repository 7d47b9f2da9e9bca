from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t as student

import ahb
from ahb.effects.average import weighted_estimate
from tests.invariants import check_invariants, checked_match, rows_inside
from tests.studies import COVARIATES, mixed_table, quick_match


@pytest.fixture(scope="module")
def table():
    return mixed_table()


@pytest.fixture(scope="module")
def result(table):
    return checked_match(table, "t", "y", COVARIATES)


def test_the_default_match_finds_the_effect_that_the_raw_difference_misses(table, result):
    assert result.effect.estimand == "ATT"
    assert result.effect.low < 2 < result.effect.high
    assert result.steps.low["unmatched"] > 2
    assert list(result.units.index) == list(table.index[table.t == 1])


def less_the_others(left, w):
    """Each residual less the weighted mean of the other rows'."""
    return left - ((w * left).sum() - w * left) / (w.sum() - w)


def test_the_interval_follows_from_the_weights(table, result):
    treated, left = table.t == 1, table.y - result.predictions.f0
    n1, w = treated.sum(), result.weights[~treated]
    own = left[treated].var() / n1
    matches = ((w * less_the_others(left[~treated], w)) ** 2).sum() / n1**2
    assert result.effect.se == pytest.approx(np.sqrt(own + matches))
    heaviest = (w**2).sum() ** 2 / (w**4).sum()
    degrees = (own + matches) ** 2 / (own**2 / (n1 - 1) + matches**2 / heaviest)
    margin = (result.effect.high - result.effect.estimate) / result.effect.se
    assert margin == pytest.approx(student.ppf(0.975, degrees))


def test_an_error_that_all_predictions_share_moves_neither_estimate_nor_interval(table, result):
    fit = result.fit
    shifted = replace(fit.predictions, f0=fit.predictions.f0 + 5)
    effect = weighted_estimate(fit.matching, fit.outcome, shifted, True).effect("ATT")
    assert (effect.low, effect.high) == pytest.approx((result.effect.low, result.effect.high))


def test_a_control_in_no_box_has_no_weight(table):
    result = quick_match(table, gamma=0.05, min_matches=1)
    used = set().union(*(result.group(unit).index for unit in result.units.index))
    assert len(used) < len(table)
    assert set(table.index[result.weights > 0]) == used


@pytest.mark.parametrize("preset", ["default", "published"])
def test_row_order_column_order_index_and_workers_change_nothing(table, preset):
    first = checked_match(table, "t", "y", COVARIATES, preset=preset, n_jobs=2)
    shuffled = table.sample(frac=1, random_state=1).iloc[:, ::-1].rename(index="p{}".format)
    second = checked_match(shuffled, "t", "y", COVARIATES[::-1], preset=preset, n_jobs=1)
    assert first.effect == second.effect
    units = first.units.rename(index="p{}".format)
    pd.testing.assert_frame_equal(second.units.loc[units.index], units, check_exact=True)
    assert second.weights.loc[[f"p{i}" for i in table.index]].tolist() == first.weights.tolist()


def test_the_table_is_not_changed_and_later_changes_do_not_reach_the_result():
    table = mixed_table()
    result = quick_match(table)
    pd.testing.assert_frame_equal(table, mixed_table())
    table.loc[:, "age"] = 0
    check_invariants(result)


def test_a_control_gets_its_box_on_demand(table, result):
    control = table.index[table.t == 0][3]
    group, line = result.group(control), result.unit(control)
    assert list(group.index) == list(table.index[rows_inside(table, result.box(control))])
    assert control in group.index and group.t.sum() == line.n_treated >= 3
    assert line.cate_raw == pytest.approx(
        group.y[group.t == 1].mean() - group.y[group.t == 0].mean()
    )


def test_a_unit_whose_value_is_missing_takes_all_observed_values_or_none(table, result):
    for unit in result.units.index[table.score[result.units.index].isna()]:
        box, group = result.box(unit), result.group(unit)
        assert box["score"].missing
        others = {name: condition for name, condition in box.items() if name != "score"}
        assert group.score.isna().all() or rows_inside(table, others).sum() == len(group)


def test_the_printed_rule_picks_out_the_group():
    table = ahb.simulate("linear", 200).assign(
        f0=lambda d: d.true_y0, x2=lambda d: d.x2 * 9000 - 500
    )
    result = quick_match(table, ["x1", "x2", "x3"], solver="fast")
    for unit in result.units.index[:40]:
        rule = str(result.box(unit)).replace("≤", "<=").replace("≥", ">=")
        assert table.query(rule).index.equals(result.group(unit).index)


def test_the_ate_is_the_att_and_the_atc_weighted_by_arm(table):
    options = {"gamma": 1.0, "propensity_weight": 0}
    att, atc, ate = (quick_match(table, estimand=e, **options) for e in ("ATT", "ATC", "ATE"))
    share = table.t.mean()
    expected = share * att.effect.estimate + (1 - share) * atc.effect.estimate
    assert ate.effect.estimate == pytest.approx(expected)
    assert len(ate.units) == len(table) == len(att.units) + len(atc.units)
    f0, f1 = ate.predictions.f0, ate.predictions.f1
    left, uses = table.y - f0.where(table.t == 0, f1), ate.weights - 1
    arms = (table.t == 0, table.t == 1)
    as_match = pd.concat(uses[arm] * less_the_others(left[arm], uses[arm]) for arm in arms)
    own = f1 - f0 + (2 * table.t - 1) * left
    n = len(table)
    psi = (own - own.mean()) * np.sqrt(n / (n - 1)) + (2 * table.t - 1) * as_match
    assert ate.effect.se == pytest.approx(np.sqrt((psi**2).mean() / n))


def test_the_atc_mirrors_the_att(table):
    options = {"gamma": 1.0, "propensity_weight": 0}
    atc = quick_match(table, estimand="ATC", **options)
    mirrored = checked_match(
        table, "t", "y", COVARIATES, treated=0, predictions=(table.f0 + 2, table.f0), **options
    )
    assert atc.steps.estimate["boxes"] == pytest.approx(-mirrored.steps.estimate["boxes"])
    assert atc.effect.estimate == pytest.approx(-mirrored.effect.estimate, abs=1e-3)


def test_a_yes_no_outcome_gives_risks(table):
    table = table.assign(well=np.where(table.y > table.y.median(), "Yes", "No"))
    result = checked_match(table, "t", "well", COVARIATES)
    effect = result.effect
    assert effect.treated_risk == pytest.approx((table.well[table.t == 1] == "Yes").mean())
    assert effect.control_risk == pytest.approx(effect.treated_risk - effect.estimate)
    assert effect.risk_ratio == pytest.approx(effect.treated_risk / effect.control_risk)
    assert "percentage points" in repr(result)


def test_a_binary_unit_effect_is_clipped_in_a_line_of_its_own(table):
    table = table.assign(well=table.t * (table.index > 5))
    predictions = (table.age / 100, table.age / 40)
    units = checked_match(table, "t", "well", ["age"], predictions=predictions, gamma=0.3).units
    assert (units.clipping < 0).any() and units[["cate", "high"]].max(axis=None) == 1
    assert np.allclose(units.cate, units.cate_raw + units.correction + units.clipping)


def test_as_published(table):
    result = checked_match(table, "t", "y", COVARIATES, preset="published")
    assert result.flow.loc["held out", "treated"] == table.t.sum() // 2
    assert result.units.cate.equals(result.units.cate_raw)
    assert result.effect.estimate == result.steps.estimate["boxes"]
    spread = np.sqrt(result.predictions.loc[result.units.index, ["f0", "f1"]].var(ddof=0).mean())
    assert np.allclose(result.units.gamma, 2 * spread / 3)
    with pytest.raises(ahb.InputError, match="held out"):
        result.box(result.predictions.f0.isna().idxmax())


CURVES = {
    "kink": lambda x: 10 * np.minimum(x / 0.3, 1),
    "saturating": lambda x: 6 * np.tanh(8 * x),
}


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize(("curve", "noise"), [("kink", 1.0), ("kink", 0.1), ("saturating", 0.4)])
def test_bins_are_narrow_where_the_curve_is_steep_and_wide_where_it_is_flat(curve, noise, preset):
    rng = np.random.default_rng(0)
    x, t = rng.random(600), rng.integers(0, 2, 600)
    table = pd.DataFrame({"x": x, "t": t, "y": CURVES[curve](x) + t + rng.normal(0, noise, 600)})
    result = checked_match(table, "t", "y", ["x"], preset=preset)
    boxes = [result.box(unit)["x"] for unit in result.units.index]
    width, x = np.array([box.high - box.low for box in boxes]), x[result.units.index]
    assert np.median(width[x > 0.3]) >= 3 * np.median(width[x < 0.3])


@pytest.mark.parametrize(
    ("change", "covariates"),
    [
        (lambda d: d.assign(t=(d.index % 10 > 0).astype(int)), COVARIATES),
        (lambda d: d.assign(same=1.0), [*COVARIATES, "same"]),
        (lambda d: d.assign(empty=np.nan), ["age", "empty"]),
        (lambda d: d.assign(y=d.y * 1e9 + 1e13), COVARIATES),
        (lambda d: d.assign(y=d.y * d.t), ["age"]),
        (lambda d: pd.concat([d.head(20)] * 3, ignore_index=True), ["member"]),
        (lambda d: d.groupby("t").head(5), ["member"]),
        (lambda d: d.astype({"age": "int8", "score": "float32"}), ["age", "score"]),
    ],
    ids=["mostly treated", "constant", "empty", "huge", "flat arm", "twins", "tiny", "narrow"],
)
def test_awkward_tables_are_matched(table, change, covariates):
    table = change(table.head(120))
    assert len(checked_match(table, "t", "y", covariates).units) == table.t.sum()


def test_more_covariates_than_rows():
    table = ahb.simulate("linear", 50, irrelevant=70)
    result = checked_match(table, "t", "y", [f"x{k}" for k in range(1, 73)])
    assert any("not balanced" in warning for warning in result.warnings)


def test_columns_named_like_the_results_own_are_kept(table):
    names = {
        "age": "weight",
        "score": "cate",
        "city": "<b>x</b>",
        "member": "re 74 ($)",
        "joined": 7,
    }
    renamed = table.rename(columns=names)
    result = quick_match(renamed, list(names.values()))
    unit = result.units.index[0]
    pd.testing.assert_frame_equal(result.group(unit), renamed.loc[result.group(unit).index])
    assert list(result.box(unit)) == [str(name) for name in names.values()]


def test_an_id_column_labels_the_units(table):
    table = table.assign(id=[f"{i:03}" for i in table.index])
    result = quick_match(table, id_column="id")
    assert list(result.units.index) == list(table.id[table.t == 1])
    assert "007" in result.group("007").index
    with pytest.raises(ahb.InputError, match="no unit 7"):
        result.box(7)


def test_a_suspect_covariate_is_a_warning(table):
    with pytest.warns(ahb.MatchWarning) as caught:
        ahb.match(table.assign(copy=table.y), "t", "y", ["age", "copy"], solver="fast")
    assert '"copy" is a copy' in str(caught[0].message)


def test_an_undeclared_missing_code_is_a_warning(table):
    result = quick_match(table.assign(y=table.y.where(table.index > 4, -99)))
    assert '"y" stands apart' in result.warnings[0] and "99" not in result.warnings[0]
    findings = {finding["text"]: finding["level"] for finding in result.verdict()["findings"]}
    assert findings[result.warnings[0]] == "caution"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"solver": "best"}, "`solver` must be one of auto, fast, exact, milp"),
        ({"gamma": 0}, "`gamma` must be a number above 0"),
        ({"gamma": float("nan")}, "`gamma` must be a number"),
        ({"gamma": 1, "relative_gamma": 1}, "only one"),
        ({"min_matches": 1.5}, "whole number"),
        ({"min_matches": 500}, "needs 500 controls"),
        ({"min_match": 2}, 'Did you mean "min_matches"'),
        ({"time_limit": 5}, "only to the solver milp"),
        ({"solver": "fast", "max_nodes": 5}, "only to the solver auto or exact"),
        ({"n_jobs": 0}, "`n_jobs` cannot be 0"),
        ({"seed": -1}, "`seed` must be"),
        ({"holdout": 0.01}, "trained on 0 treated and 1 controls.*Raise `holdout`"),
        ({"holdout": 0.9, "min_matches": 30}, "outside the holdout. Lower .* or `holdout`"),
        ({"max_width": {"age": -1}}, '`max_width` of "age" must be a number of 0 or more, not -1'),
        ({"quantities": ["f0"]}, "listed under `quantities`"),
        ({"preset": "paper"}, "no preset"),
        ({"treated": ""}, 'has no value ""'),
        ({"id_column": ""}, 'no column ""'),
        ({"exact_on": ["f0"]}, "not one of the covariates"),
        ({"max_width": {"city": 1}}, "category"),
        ({"predictions": ([1, 2], [1, 2])}, "one value per row"),
        ({"predictions": (np.full(240, np.nan), np.ones(240))}, "missing or infinite"),
        ({"model": "forest"}, "scikit-learn regressor"),
    ],
)
def test_a_setting_that_cannot_be_used_is_refused_by_name(table, options, message):
    with pytest.raises(ahb.InputError, match=message):
        ahb.match(table, "t", "y", COVARIATES, **options)
