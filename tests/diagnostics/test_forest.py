"""Cut points as people type them, and the test of a difference between subgroups."""

import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f as fisher
from scipy.stats import ttest_1samp, ttest_ind

import ahb
from ahb.diagnostics.bands import cut
from ahb.diagnostics.contrast import equal_effects_p_value
from ahb.diagnostics.cuts import cut_text, read_cuts
from ahb.effects.estimate import Estimate
from ahb.effects.risks import Risk
from ahb.effects.variance import Influence
from ahb.tables.covariate import Covariate
from tests.diagnostics.studies import CITY, messy_table, quick_match, variant

DAYS = pd.date_range("2019-06-01", "2021-06-01").as_unit("us").to_numpy().astype(float)
COLUMNS = {
    "income": (Covariate("income", "number"), np.array([-2500.0, 31000, 240000])),
    "age": (Covariate("age", "number"), np.arange(18.0, 150)),
    "bmi": (Covariate("bmi", "number"), np.array([15.2, 27.9, 61.4])),
    "day": (Covariate("day", "date"), DAYS),
    "city": (Covariate("city", "category", ("Ayr", "Cork")), np.array([0.0, 1])),
}


@pytest.mark.parametrize(
    ("column", "typed", "clean"),
    [
        *(
            ("income", e, "48,000")
            for e in ("48,000", "$48,000", "48 000", "48k", 48e3, ["€48000"])
        ),
        *(
            ("income", e, "20,000|48,500")
            for e in ("$48,500, $20,000", "20000,48500", "20,000 48,500", "20,000 and 48,500;")
        ),
        ("income", "-$1,000", "-1000"),
        *(("age", e, "35|50") for e in ("35,50", "50 35 35", [-np.inf, 50, "35", 149, 900])),
        ("age", np.array([50, 35]), "35|50"),
        ("bmi", "18,5; 25", "18.5|25"),
        ("bmi", "25,5", "25.5"),
        *(
            ("day", e, "2020-06-30")
            for e in ("2020-06-30", "2020-06", "June 30, 2020", "Jun 2020", "30 June 2020")
        ),
        ("day", [datetime.date(2020, 6, 30), pd.Timestamp("2020-06-30", tz="EST")], "2020-06-30"),
        ("day", [2020, "2019", "1990"], "2019-12-31|2020-12-31"),
        ("city", " ", ""),
    ],
)
def test_cut_points_are_read_as_they_were_meant(column, typed, clean):
    covariate, values = COLUMNS[column]
    texts = [cut_text(covariate, each) for each in read_cuts(covariate, values, typed)]
    assert "|".join(texts) == clean
    assert read_cuts(covariate, values, ", ".join(texts)) == read_cuts(covariate, values, typed)


@pytest.mark.parametrize(
    ("column", "typed", "cause"),
    [
        ("bmi", "25,30", "could mean 25.3, or 25 and 30"),
        ("age", "120,140", "could mean 120140, or 120 and 140"),
        ("income", "48.000", "could mean 48, or 48000"),
        ("age", "35-50", "not a number"),
        ("age", "50%", "not a number"),
        ("age", [True], "not a number"),
        ("age", [np.nan], "not a number"),
        ("age", "$", "not a number"),
        ("age", [2, 900], "run from 18 to 149"),
        ("age", range(20, 90), "can have 49"),
        ("day", "01/02/2020", "year first"),
        ("day", "2020-13-01", "year first"),
        ("day", [pd.NaT], "year first"),
        ("city", "1", "is a category"),
    ],
)
def test_an_unclear_cut_point_is_refused_with_its_cause(column, typed, cause):
    with pytest.raises(ahb.InputError, match=cause):
        read_cuts(*COLUMNS[column], typed)


def test_a_value_in_single_precision_is_in_the_band_that_ends_at_it():
    values = np.array([0.1, 0.3, 0.5], np.float32).astype(float)
    [(label, rows), _] = cut(Covariate("x", "number"), values, np.arange(3), 4, cuts=[0.3])
    assert (label, rows.tolist()) == ("up to 0.3", [True, True, False])


def mean_of(y, rows, clusters=None):
    return Estimate(y[rows].mean(), 0, (Influence.of_mean(y, 1.0 * rows, clusters),))


def test_two_groups_apart_get_welchs_test():
    y, first = np.random.default_rng(0).normal(size=30), np.arange(30) < 6
    y[first] = 3 * y[first] + 2
    found = equal_effects_p_value([mean_of(y, first), mean_of(y, ~first)])
    assert found == pytest.approx(ttest_ind(y[first], y[~first], equal_var=False).pvalue)


def test_groups_in_the_same_few_clusters_get_hotellings_test():
    draw, count = np.random.default_rng(0), 8
    table = draw.normal(size=(count, 3)) + 5 * draw.normal(size=(count, 1)) + [0, 1, 2]
    clusters, group = np.repeat(range(count), 3), np.tile(range(3), count)
    means = [mean_of(table.ravel(), group == k, clusters) for k in range(3)]
    gaps = table[:, 1:] - table[:, :1]
    paired = ttest_1samp(gaps[:, 0], 0).pvalue
    # Exact where the groups' errors are alike, as here they nearly are.
    assert equal_effects_p_value(means[:2]) == pytest.approx(paired, rel=0.05)
    t_squared = count * gaps.mean(0) @ np.linalg.solve(np.cov(gaps.T), gaps.mean(0))
    exact = fisher.sf(t_squared * (count - 2) / (2 * (count - 1)), 2, count - 2)
    assert equal_effects_p_value(means) == pytest.approx(exact, rel=0.05)
    in_two = [mean_of(table[:2].ravel(), group[:6] == k, clusters[:6]) for k in range(3)]
    assert equal_effects_p_value(in_two) is None


def test_a_small_group_without_events_is_no_sign_of_a_difference():
    """No event in 20 is usual at a risk of 6%, though its influence values are all 0."""
    row = np.arange(840)
    t, small = row % 2 == 0, row < 40
    y = 1.0 * (t & ~small & (row % 32 == 0))

    def difference(rows, binary):
        sources = [Influence.of_mean(y, 1.0 * (rows & arm), None) for arm in (t, ~t)]
        means, size = [y[rows & arm].mean() for arm in (t, ~t)], rows.sum() / 2
        risks = tuple(Risk(m, s.variance, size) for m, s in zip(means, sources, strict=True))
        return Estimate(*means, tuple(sources), risks if binary else None)

    large = difference(~small, False)
    assert large.value > 4 * large.interval.se
    assert equal_effects_p_value([difference(rows, True) for rows in (small, ~small)]) > 0.2


@pytest.mark.parametrize("name", ["ATE", "published", "binary"])
def test_a_forest_is_its_columns_subgroups(name):
    result = ahb.Result(variant(name).fit)
    found = result.forest({"age": "40, 30", "day": 2, CITY: None, "f0": [8], "y": 2})
    assert found.groupby("column").units.sum().eq(len(result.units)).all()
    alone, own = result.subgroups("age", cuts=[30, 40]), found[found.column == "age"]
    assert own.group.tolist() == ["up to 30", "over 30, up to 40", "over 40"]
    for part in ("estimate", "p_value"):
        assert np.array_equal(own[part], alone[part], equal_nan=True)
    assert own.p_adjusted.iloc[0] == pytest.approx(min(1, 5 * own.p_value.iloc[0]))
    if name != "binary":
        assert found[found.column == "y"][["estimate", "p_value"]].isna().all(axis=None)
    assert result.forest().equals(found) and result.plot_forest().data


def test_the_test_finds_a_planted_difference_and_passes_over_a_tiny_group():
    table = messy_table().assign(years=lambda rows: rows.age)
    result = quick_match(table, ["age", "dose", CITY])
    found = result.forest({"age": [20, 40], "years": [40], CITY: None}).set_index("column")
    assert found.loc["age"].estimate.isna().tolist() == [True, False, False]
    p_values = found.p_value.groupby("column").first()
    assert max(p_values["age"], p_values["years"]) < 0.001 and p_values[CITY] > 0.05


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"age": 35}, r"give a list or text: \[35\]"), (["aeg"], "Did you mean"), (None, "Name the")],
)
def test_a_refused_forest_changes_nothing(columns, cause):
    result = ahb.Result(variant("ATE").fit)
    with pytest.raises(ahb.InputError, match=cause):
        result.forest(columns)
    assert not result.annotations.forest
