"""Each unit's closest matches, their weights, and the sums that lead to the headline."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ahb
from ahb.fit.unit import unit_match
from ahb.wording.account import account_sum
from ahb.wording.matches import difference_sum, match_lines
from tests.invariants import checked_match
from tests.studies import COVARIATES, mixed_table, quick_match

STRATA = ["sex", "grade", "site"]


def strata_table(n, seed=0):
    """Nothing but ties: 18 kinds of row."""
    random = np.random.default_rng(seed)
    sex, grade, site = random.integers(0, [[2], [3], [3]], (3, n))
    t = random.random(n) < expit(sex + grade / 2 - site / 2 - 0.7)
    y = 2 * sex * grade + site + t * (1 + grade) + random.normal(size=n)
    columns = {"sex": sex, "grade": grade, "site": np.array(list("abc"))[site]}
    return pd.DataFrame(columns | {"t": t.astype(int), "y": y})


@pytest.fixture(scope="module")
def result():
    return quick_match(mixed_table())


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
@pytest.mark.parametrize("exact_on", [STRATA, ()])
def test_exact_matches_give_the_stratified_estimate(estimand, exact_on):
    table = strata_table(1500)
    assert table.groupby([*STRATA, "t"]).size().min() >= 10
    result = checked_match(table, "t", "y", STRATA, exact_on=exact_on, estimand=estimand)
    means = table.pivot_table("y", STRATA, "t")
    sizes = table.loc[result.units.index].groupby(STRATA).size()
    assert result.effect.estimate == pytest.approx((means[1] - means[0]) @ sizes / sizes.sum())
    assert (result.units.adjustment == 0).all()


def test_the_matches_are_the_closest_in_the_box():
    table = ahb.simulate("linear", 300).assign(f0=lambda d: d.true_y0)
    names = ["x1", "x2", "x3"]
    result = quick_match(table, names, n_matches=6)
    importance = result.fit.problem.importance[[result.fit.study.names.index(x) for x in names]]
    weights = (1 / 3 + importance / importance.sum()) / 2
    scaled = table[names] / table[names][table.t == 1].std(ddof=0)
    for unit in result.units.index[::5]:
        controls = result.group(unit).query("t == 0").index
        distances = (scaled.loc[controls] - scaled.loc[unit]).abs().clip(upper=4) @ weights
        found = result.matches(unit).distance.sort_values()
        pd.testing.assert_series_equal(found, distances.nsmallest(6), check_names=False)


def test_one_tilt_serves_all_units_and_mends_what_matching_leaves():
    table = ahb.simulate("weak", 500).assign(f0=lambda d: d.true_y0)
    result = quick_match(table, [f"x{k}" for k in range(1, 11)])
    tilts = []
    for unit in result.units.index:
        matches = result.matches(unit)
        beyond = matches.distance - matches.distance.min()
        tilt = np.log(matches.weight) + beyond / (beyond.sum() / (len(matches) - 1))
        tilts.append(tilt)
    # Two units that share two matches tilt them against each other alike.
    shared = [(one - other).dropna() for one in tilts[:40] for other in tilts[40:]]
    spreads = [np.ptp(gaps) for gaps in shared if len(gaps) > 1]
    assert len(spreads) > 20 and max(spreads) < 1e-8
    worst = result.steps.worst_smd
    assert worst["balanced"] < 0.05 < worst["matches"] < worst["unmatched"]


def test_a_tie_is_never_broken_by_position_or_outcome():
    table = strata_table(150).assign(f0=lambda d: d.sex + d.grade)
    first = quick_match(table, STRATA, n_matches=3)
    shuffled = quick_match(table.sample(frac=1, random_state=0), STRATA, n_matches=3)
    assert first.effect == shuffled.effect
    for unit in first.units.index:
        matches = first.matches(unit)
        assert matches.sort_index().equals(shuffled.matches(unit).sort_index())
        alike = table[table.t == 0].assign(weight=matches.weight).fillna({"weight": 0})
        assert alike.groupby(STRATA).weight.nunique().max() == 1


def test_a_table_of_ties_is_stored_and_exported_in_step_with_its_rows(tmp_path):
    table = strata_table(3000).assign(f0=lambda d: d.sex + d.grade + (d.site == "a"))
    result = quick_match(table, STRATA, solver="fast")
    result.export("matches", tmp_path / "matches.csv")
    pairs = pd.read_csv(tmp_path / "matches.csv")
    assert len(pairs) == len(result.fit.matching.pairs) == len(result.units)
    assert pairs.stands_for.min() > 10
    left = pairs.eval("weight * (unit_outcome - outcome + predicted - unit_predicted)")
    assert left.mean() == pytest.approx(result.effect.estimate)
    assert f"{pairs.stands_for[0]} identical" in repr(result.case(pairs.unit[0]))


def test_a_rare_level_or_an_outlier_does_not_choose_the_matches():
    table = ahb.simulate("linear", 400).assign(f0=lambda d: d.true_y0, kind="usual", debt=0.0)
    unit, twin = table.index[table.t == 1][0], table.index[table.t == 0][0]
    names = ["x1", "x2", "x3", "x4"]
    table.loc[twin, [*names, "f0"]] = table.loc[unit, [*names, "f0"]]
    table.loc[unit, ["kind", "debt"]] = ["rare", 1e9]
    matches = quick_match(table, [*names, "kind", "debt"]).matches(unit)
    assert matches.distance.idxmin() == twin and matches.distance[twin] <= 4


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_a_subgroups_effect_is_the_mean_of_its_units_differences(estimand):
    table = mixed_table()
    result = quick_match(table, estimand=estimand)
    means = result.units.difference.groupby(table.member).mean()
    assert result.subgroups("member").estimate.tolist() == pytest.approx(means.tolist())


def test_a_match_serves_with_the_weight_that_the_headline_gives_it(result):
    control = result.weights[result.fit.table.t == 0].idxmax()
    served = result.serves(control).query("match_weight > 0").match_weight
    assert served.sum() == pytest.approx(result.weights[control])
    assert served.tolist() == [result.matches(unit).weight[control] for unit in served.index]


def test_a_case_shows_its_matches_and_the_subtraction(result):
    unit = result.units.index[0]
    case, show = result.case(unit), result.fit.amounts
    for text in (repr(case), case._repr_html_()):
        assert all(f"{weight:.2%}" in text for weight in result.matches(unit).weight)
        assert show(result.units.difference[unit]) in text and re.search(r"\d\*", text)


@pytest.mark.parametrize("solver", ["fast", "exact"])
def test_limited_covariates_do_not_count_as_conditions(solver):
    limits = {"exact_on": ["member"], "max_width": {"joined": 60}, "max_conditions": 1}
    result = quick_match(mixed_table(120), COVARIATES, solver=solver, **limits)
    assert max(len(result.box(unit).rule) for unit in result.units.index) == 3


@pytest.mark.parametrize("options", [{"estimand": "ATE"}, {"estimand": "ATE", "adjust": False}])
def test_every_sum_is_exact_as_it_is_written(options):
    fit = quick_match(mixed_table(), **options).fit

    def number(text):
        return Decimal(text.replace("−", "-").replace(",", ""))

    first, second, *adjustment, total = (number(amount) for *_, amount in account_sum(fit))
    assert first - second + sum(adjustment) == total
    for row in fit.focal:
        match = unit_match(fit, row)
        first, second, *parts, total = (number(line[2]) for line in difference_sum(fit, match))
        assert first - second + sum(parts[2:]) == total
        assert not parts or parts[0] - parts[1] == parts[2]
        true = (
            match.weights
            @ np.column_stack([fit.outcome.values, fit.predictions.under(not fit.study.t[row])])[
                match.matches
            ]
        )
        written = [float(number(text)) for text in match_lines(fit, match)[-1].cells[2:]]
        assert written == pytest.approx(true, abs=2.01 * 10**-fit.amounts.decimals)
