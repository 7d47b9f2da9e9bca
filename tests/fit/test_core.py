"""The types that everything else builds on: Models, Matching, Estimate, Fit and Finding."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import ahb
from ahb.baselines.nearest import nearest_on_score
from ahb.effects.average import difference_in_means, weighted_estimate
from ahb.findings import Finding
from ahb.matching.cells import CellMatching
from ahb.memo import per_fit
from ahb.prediction.trained import trained_models
from ahb.study.encoding import encode_like
from ahb.study.outcome import Outcome
from tests.invariants import checked_match
from tests.studies import mixed_table, quick_match

X = ["x1", "x2", "x3", "x4"]


@pytest.fixture(scope="module")
def result():
    return checked_match(ahb.simulate("linear", 400), "t", "y", X)


@pytest.fixture(scope="module")
def unseen(result):
    """New rows' covariates, and the truth about them in the same order."""
    table = ahb.simulate("linear", 300, seed=1)
    study = encode_like(result.fit.study, table)
    return study.x, table.iloc[study.positions]


def test_models_predict_rows_that_they_have_not_seen(result, unseen):
    x, truth = unseen
    predicted = result.fit.models.predict(x)
    assert np.std(predicted.f0 - truth.true_y0) < truth.true_y0.std() / 3
    assert np.corrcoef(predicted.f1 - predicted.f0, truth.true_effect)[0, 1] > 0.8
    assert np.corrcoef(predicted.logit, truth.true_propensity)[0, 1] > 0.8
    assert result.fit.models.predict(x[7:8]).f1 == pytest.approx(predicted.f1[7])


def test_a_users_regressor_predicts_new_rows_and_supplied_predictions_cannot():
    table = ahb.simulate("linear", 100, noise=0)
    fit = checked_match(table, "t", "y", X, model=LinearRegression()).fit
    predicted = fit.models.predict(np.array([[0.5, 0.25, 0, 0]]))
    assert (*predicted.f0, *predicted.f1) == pytest.approx((2.5, 5))
    supplied = quick_match(mixed_table(60)).fit
    with pytest.raises(ahb.InputError, match="supplied"):
        supplied.models.predict(supplied.study.x)


def test_a_stored_or_pickled_run_gets_the_same_models_back(result, unseen, tmp_path):
    result.save(tmp_path / "run.ahb")
    expected = result.fit.models.predict(unseen[0])
    for copy in (ahb.load(tmp_path / "run.ahb"), pickle.loads(pickle.dumps(result))):
        assert copy.effect == result.effect
        assert (trained_models(copy.fit).models.predict(unseen[0]).f1 == expected.f1).all()


def matchings(estimand):
    fit = quick_match(mixed_table(80), estimand=estimand).fit
    t, score = fit.study.t, fit.predictions.f0.round()
    links = [nearest_on_score(score, t == arm) for arm in fit.study.estimand.focal_arms]
    return fit.in_boxes, fit.balanced, CellMatching.of(fit.study, links)


@pytest.mark.parametrize("estimand", ["ATT", "ATC", "ATE"])
def test_the_pairs_of_a_matching_add_up_to_its_weights(estimand):
    values = np.random.default_rng(0).normal(size=80)
    for matching in matchings(estimand):
        focal, pairs = np.flatnonzero(matching.is_focal), np.zeros((80, 80))
        for row in focal:
            matches = matching.matches(row)
            assert (matching.t[matches.index] != matching.t[row]).all()
            pairs[row, matches.index] = matches
        assert pairs.sum() == pytest.approx(len(focal))
        assert matching.weights == pytest.approx(matching.is_focal + pairs.sum(axis=0))
        assert matching.matched_sums(values, focal) == pytest.approx(pairs[focal] @ values)


def test_one_matching_serves_any_outcome(result):
    fit = result.fit
    age = Outcome("x1", fit.study.values("x1"))
    gap = weighted_estimate(fit.in_boxes, age, fit.predictions, adjust=False).value
    means = result.balance().loc["x1"]
    assert gap == pytest.approx(means.mean_treated_boxes - means.mean_control_boxes)


def test_the_influence_values_give_the_standard_error(result):
    estimate = result.fit.estimate
    assert estimate.effect("ATT") == result.effect
    assert (estimate.influence**2).sum() == pytest.approx(result.effect.se**2)


def test_the_interval_of_a_difference_in_means_is_welchs():
    y, t = np.random.default_rng(0).exponential(size=30), np.arange(30) < 7
    welch = stats.ttest_ind(y[t], y[~t], equal_var=False)
    _, *ends, degrees_of_freedom = difference_in_means(t, Outcome("y", y)).interval
    assert (*ends, degrees_of_freedom) == pytest.approx((*welch.confidence_interval(), welch.df))


def test_a_fit_cannot_be_changed(result):
    fit, before = result.fit, (result.units, result.fit.table.copy())
    with pytest.raises(FrozenInstanceError):
        fit.findings = ()
    with pytest.raises(TypeError):
        fit.steps["boxes"] = None
    arrays = fit.study.x, fit.outcome.values, fit.predictions.f0, fit.boxes.gamma
    assert not any(each.flags.writeable for each in (*arrays, fit.matching.match_weights))
    units, table = fit.units, fit.table
    units["cate"], table.iloc[0, 0] = 0.0, 99.0
    assert result.units.equals(before[0]) and fit.table.equals(before[1])


def test_a_fit_whose_parts_disagree_cannot_be_built(result):
    fit = result.fit
    other = checked_match(fit.table, "t", "y", X, gamma=0.5, solver="fast").fit
    for change in (
        {"units": other.units},
        {"units": fit.units.iloc[1:]},
        {"units": fit.units.assign(n_control=fit.units.n_control + 1)},
        {"balanced": other.balanced},
        {"settings": replace(fit.settings, estimand="ATC")},
    ):
        with pytest.raises(ValueError, match="do not agree"):
            replace(fit, **change)


def test_the_verdict_goes_by_a_findings_code_and_level_and_not_its_words(result, tmp_path):
    for level in ("caution", "problem"):
        reworded = Finding("data.missing_code", level, "The arms are not balanced: any words.")
        ahb.Result(replace(result.fit, findings=(reworded,))).save(tmp_path / "run.ahb")
        loaded = ahb.load(tmp_path / "run.ahb")
        assert loaded.findings == (reworded,)
        assert loaded.verdict()["level"] == level
        assert loaded.verdict()["findings"][0]["code"] == "data.missing_code"


def test_a_slow_result_is_worked_out_once_and_delays_no_other(result):
    begun, release, calls = threading.Event(), threading.Event(), []

    @per_fit
    def box(fit, row):
        calls.append(row)
        if row == "slow":
            begun.set()
            assert release.wait(30)
        return row

    with ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(box, result.fit, "slow") for _ in range(2)]
        assert begun.wait(30)
        assert pool.submit(box, result.fit, "quick").result(10) == "quick"
        release.set()
        assert [each.result() for each in slow] == ["slow", "slow"]
    assert calls == ["slow", "quick"]
