"""A user's model gives what it would give if they fitted it on their table themselves."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import ExtraTreeRegressor

import ahb
from tests.invariants import checked_match

COLUMNS = ["weight", "city", "age", "seen", "ward"]


def people(seed):
    """The outcome `y` is exactly linear in the covariates, once they are numbers."""
    draw, n = np.random.default_rng(seed), 200
    days = draw.integers(0, 900, n)
    table = pd.DataFrame(
        {
            "weight": np.where(draw.random(n) < 0.15, np.nan, draw.normal(70, 9, n)),
            "city": draw.choice(["Ayr", "Bath", "Cork", None], n),
            "age": draw.integers(20, 70, n),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "ward": pd.Categorical(draw.choice([1, 2, 3], n)),
            "t": draw.integers(0, 2, n),
        }
    )
    f0 = table.weight.fillna(0) / 9 + 2 * (table.city == "Bath") + table.age / 10 + days / 300
    table["f0"] = f0 + 3 * (table.ward == 2)
    return table.assign(y=table.f0 + table.t, noisy=table.f0 + draw.normal(size=n))


def predictions(model, columns=COLUMNS, outcome="y", **options):
    result = checked_match(people(0), "t", outcome, columns, model=model, solver="fast", **options)
    return result.predictions


class Recording(DummyRegressor):
    seen: ClassVar[list] = []

    def fit(self, x, y):
        self.seen.append(list(x.columns))
        return super().fit(x, y)

    def predict(self, x):
        self.seen.append(list(x.columns))
        return super().predict(x)


def test_a_model_sees_the_users_names_in_the_users_order():
    result = checked_match(people(0), "t", "y", COLUMNS[:3], model=Recording(), solver="fast")
    result.fit.models.predict(result.fit.study.x[:5])
    assert len(Recording.seen) > 20 and all(names == COLUMNS[:3] for names in Recording.seen)


@pytest.mark.parametrize(
    "picked",
    [
        [
            (SimpleImputer(strategy="constant", fill_value=0), ["weight"]),
            (OneHotEncoder(), ["city", "ward"]),
            (FunctionTransformer(lambda rows: rows.seen.dt.year.to_frame()), ["seen"]),
        ],
        [(StandardScaler(), [2]), (OneHotEncoder(), [1])],
        [
            (OneHotEncoder(), make_column_selector(dtype_include="category")),
            (StandardScaler(), make_column_selector(dtype_include="int64")),
        ],
    ],
    ids=["by name", "by position", "by dtype"],
)
def test_a_pipeline_picks_the_columns_that_it_would_in_the_users_table(picked):
    model, training = make_pipeline(make_column_transformer(*picked), LinearRegression()), people(1)
    found = predictions(model, training=training)
    for arm, rows in training.groupby("t"):
        expected = clone(model).fit(rows[COLUMNS], rows.y).predict(people(0)[COLUMNS])
        assert found[f"f{arm}"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [make_column_transformer((StandardScaler(), ["age"]), remainder="passthrough")],
        [make_column_transformer((OneHotEncoder(), ["city", "ward"]), remainder="passthrough")],
    ],
    ids=["plain", "scales one", "encodes some"],
)
def test_levels_dates_and_gaps_become_numbers_for_a_model_that_needs_them(steps):
    found = predictions(make_pipeline(*steps, Ridge(1e-5)) if steps else LinearRegression())
    assert found.f0.to_numpy() == pytest.approx(people(0).f0.to_numpy(), abs=1e-3)


def test_levels_that_look_like_numbers_are_not_read_as_a_quantity():
    table = people(0).assign(y=lambda rows: rows.age + 3 * (rows.ward == 2))
    result = checked_match(table, "t", "y", ["ward", "age"], model=LinearRegression())
    assert result.predictions.f0.to_numpy() == pytest.approx(table.y.to_numpy())


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(RidgeCV(np.logspace(-1, 3, 9), cv=KFold(2, shuffle=True))),
        GridSearchCV(
            Pipeline([("last", Ridge())]),
            {"last": [ExtraTreeRegressor(max_depth=depth) for depth in (2, 3)]},
            cv=ShuffleSplit(2),
        ),
    ],
    ids=["splitter", "grid"],
)
def test_nested_randomness_follows_the_seed_and_the_users_model_is_left_alone(model):
    before = repr(model)
    first, second = (predictions(model, ["age"], "noisy", n_jobs=n) for n in (1, 2))
    assert first.equals(second) and repr(model) == before


def test_a_seed_that_the_user_set_is_kept():
    model, training = ExtraTreeRegressor(max_depth=1, random_state=7), people(1)
    expected = clone(model).fit(*(training[training.t == 0][part] for part in (["age"], "y")))
    found = predictions(model, ["age"], training=training)
    assert found.f0.to_numpy() == pytest.approx(expected.predict(people(0)[["age"]]))


def test_a_pipeline_that_asks_for_another_column_is_refused():
    model = make_pipeline(make_column_transformer((StandardScaler(), ["height"])), Ridge())
    with pytest.raises(ahb.InputError, match="Pipeline failed on these data"):
        predictions(model)
