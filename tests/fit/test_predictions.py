import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import ahb
from tests.invariants import checked_match
from tests.needs import need

X = ["x1", "x2", "x3", "x4"]


@pytest.fixture(scope="module")
def table():
    return ahb.simulate("linear", 200)


@pytest.mark.parametrize("model", [None, RandomForestRegressor(5)], ids=["stack", "forest"])
def test_no_outcome_enters_its_own_prediction(table, model):
    changed = table.assign(y=table.y.where(table.index != 17, 500))
    before, after = (
        checked_match(each, "t", "y", X, model=model, solver="fast").predictions
        for each in (table, changed)
    )
    assert before.loc[17].equals(after.loc[17])
    assert not np.allclose(before, after)


def test_a_separate_table_trains_the_model(table):
    training = ahb.simulate("linear", 300, seed=1)
    result = checked_match(table, "t", "y", X, model=LinearRegression(), training=training)
    for arm, rows in training.groupby("t"):
        expected = LinearRegression().fit(rows[X], rows.y).predict(table[X])
        assert np.allclose(result.predictions[f"f{arm}"], expected)
    assert len(result.units) == table.t.sum()


def test_matched_outcomes_do_not_reach_a_model_trained_elsewhere(table):
    training = ahb.simulate("linear", 300, seed=1)
    first, second = (
        checked_match(each, "t", "y", X, training=training, solver="fast").predictions
        for each in (table, table.assign(y=-table.y))
    )
    assert first.equals(second)
    assert (first.f0 - table.true_y0).std() < 0.4


def test_supplied_series_are_lined_up_by_label(table):
    f0 = table.true_y0.sample(frac=1, random_state=0)
    result = checked_match(table, "t", "y", X, predictions=(f0, f0.to_numpy()), solver="fast")
    assert result.predictions.f0.equals(table.true_y0)
    assert result.predictions.f1.tolist() == f0.tolist()


def test_constant_predictions_still_give_boxes(table):
    flat = np.zeros(len(table))
    result = checked_match(table, "t", "y", X, predictions=(flat, flat), propensity_weight=0)
    assert (result.units.gamma > 0).all() and (result.units.n_control == (table.t == 0).sum()).all()


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_models_on_many_threads_leave_the_users_warning_filters_alone():
    table = ahb.simulate("friedman", 300, irrelevant=20)
    question = table, "t", "y", table.filter(regex="^x").columns
    ahb.match(*question, solver="fast", n_jobs=1)  # libraries add filters as they load
    before = list(warnings.filters)
    ahb.match(*question, solver="fast", n_jobs=8)
    assert warnings.filters == before


def test_a_classifier_is_refused(table):
    with pytest.raises(ahb.InputError, match="classifier"):
        ahb.match(table, "t", "y", X, model=LogisticRegression())


def test_bart(table):
    need(find_spec("stochtree"), 'BART is not installed (pip install ".[bart]")')
    first, second = (
        checked_match(table.head(120), "t", "y", X, outcome_model="bart", n_jobs=n) for n in (1, 2)
    )
    assert first.effect == second.effect
    assert (first.predictions.f0 - table.true_y0).std() < 0.6
