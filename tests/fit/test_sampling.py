from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

import ahb
from benchmarks.sampling import population, truth
from tests.invariants import check_invariants, checked_match
from tests.studies import mixed_table, quick_match

TABLE = mixed_table(120).assign(w=np.random.default_rng(1).lognormal(5, 0.7, 120))


def assert_same(one, other):
    assert astuple(one.effect) == pytest.approx(astuple(other.effect))
    pd.testing.assert_series_equal(one.weights, other.weights, check_like=True)
    for part in ("cate", "se", "difference"):
        pd.testing.assert_series_equal(one.units[part], other.units[part], check_like=True)


@pytest.mark.parametrize("options", [{}, {"estimand": "ATE"}, {"adjust": False}])
def test_their_scale_the_order_and_saving_change_nothing(options, tmp_path):
    result = quick_match(TABLE, sample_weight="w", **options)
    scaled = TABLE.assign(w=TABLE.w * 1e-7).sample(frac=1, random_state=0)
    assert_same(quick_match(scaled, sample_weight="w", **options), result)
    result.save(tmp_path / "run.ahb")
    check_invariants(loaded := ahb.load(tmp_path / "run.ahb"))
    assert_same(loaded, result)


def test_equal_weights_are_none_and_a_weight_of_zero_leaves_a_row_out():
    result = quick_match(TABLE.assign(w=3 * (TABLE.index >= 10)), sample_weight="w")
    plain = quick_match(TABLE[10:])
    assert astuple(result.effect) == pytest.approx(astuple(plain.effect))
    assert result.flow.loc["zero weight"].sum() == 10


def test_an_exact_match_gives_the_weighted_stratified_estimate():
    table = TABLE.assign(f0=0.0, stratum=TABLE.age // 10)
    result = quick_match(table, ["stratum"], sample_weight="w", exact_on=["stratum"])
    sums = table.assign(y=table.y * table.w).groupby(["t", "stratum"])[["y", "w"]].sum()
    means = sums.y / sums.w
    assert result.effect.estimate == pytest.approx(
        np.average(means[1] - means[0], weights=sums.w[1])
    )


def test_ten_matches_undo_sampling_on_the_outcome():
    table = population("outcome", 40_000, 0)
    table = table[np.random.default_rng(1).random(len(table)) < table.chance]
    options = {"predictions": (table.a, table.a), "gamma": 0.5, "solver": "fast"}
    table = table.assign(w=1 / table.chance)
    result = checked_match(table, "t", "y", ["a", "b"], sample_weight="w", **options)
    controls = table[table.t == 0]
    noise = controls.y - controls.a - 0.5 * controls.b
    left = np.average(noise, weights=result.weights[controls.index])
    assert abs(left) < abs(noise.mean()) / 10
    assert result.effect.low < truth("outcome") < result.effect.high


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (-1.0, r'"w" has "-1.0" in data row 5 \(index 4\), which is not a weight of 0 or more'),
        (np.nan, '"w" has nothing in data row 5'),
        (np.inf, "not a finite number"),
        (1e-20, "not comparable with the largest"),
    ],
)
def test_a_bad_weight_is_refused_by_its_row(cell, message):
    with pytest.raises(ahb.InputError, match=message):
        quick_match(TABLE.assign(w=TABLE.w.mask(TABLE.index == 4, cell)), sample_weight="w")
