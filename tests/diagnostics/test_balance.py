import numpy as np
import pytest
from scipy.stats import ks_2samp

from ahb.diagnostics.balance import balance_statistics
from ahb.matching.smd import worst_smd
from ahb.study.estimand import ATT
from tests.diagnostics.studies import CITY, VARIANTS, messy_table, quick_match, variant

T = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool)
WEIGHTS = [np.ones(8), np.array([1, 1, 1, 1.5, 0.5, 0.5, 0.5, 0])]


@pytest.mark.parametrize(
    ("values", "known"),
    [
        ([1, 2, 6, 1, 2, 3, 5, 9], [[-0.3779645, 0.3149704], [0.7, 2.1818182], [0.2666667, 1 / 3]]),
        ([1, 1, 0, 1, 0, 0, 0, 1], [[0.5656854, 0.3535534], [np.nan] * 2, [0.2666667, 1 / 6]]),
    ],
)
def test_known_values(values, known):
    found = balance_statistics(np.array(values, float), T, WEIGHTS, ATT)
    np.testing.assert_allclose(found[:3], known, atol=1e-7)


def test_arms_that_are_constant_but_differ_are_not_called_balanced():
    values = np.array([1, 1, np.nan, 2, 2, 2, np.nan, 2])
    assert (balance_statistics(values, T, WEIGHTS, ATT)[0] < -1).all()


def test_a_number_observed_in_one_arm_only_has_no_statistics():
    assert np.isnan(balance_statistics(np.where(T, np.nan, np.arange(8)), T, WEIGHTS, ATT)).all()


@pytest.mark.parametrize("name", VARIANTS)
def test_missing_numbers_are_judged_on_observed_values(name):
    result = variant(name)
    table = result.fit.table.assign(w=result.weights).loc[result.fit.unit_ids]
    treated, control = (table[table.t == arm].dropna(subset="dose") for arm in (1, 0))
    variances = {"ATT": treated.dose.var(), "ATC": control.dose.var()}
    spread = np.sqrt(variances.get(result.settings.estimand, sum(variances.values()) / 2))
    means = [np.average(arm.dose, weights=arm.w) for arm in (treated, control)]
    balance = result.balance()
    assert balance.smd_after["dose"] == pytest.approx((means[0] - means[1]) / spread)
    assert balance.ks_before["dose"] == pytest.approx(ks_2samp(treated.dose, control.dose)[0])
    absent = table.dose[table.t == 1].isna().mean()
    assert balance.mean_treated_before["dose: missing"] == pytest.approx(absent)
    assert {"prognostic score", "day", f"{CITY}: Cork", f"{CITY}: missing"} <= set(balance.index)
    gaps = balance.smd_after[balance.kind != "score"].abs()
    smd, term = worst_smd(result.fit.study, result.fit.weights)
    assert (smd, term.name) == (pytest.approx(gaps.max()), gaps.idxmax())
    assert balance.smd_after.equals(balance.smd_boxes) == (name == "published")


def test_a_covariate_named_like_a_score_keeps_its_own_line():
    table = messy_table(120).rename(columns={"age": "prognostic score"})
    balance = quick_match(table, ["prognostic score"]).balance()
    assert balance.kind.tolist() == ["number", "score", "score"]
    assert balance.index[0] == "prognostic score"
