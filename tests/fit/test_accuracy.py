"""Quick guards on what the benchmarks measure at length."""

import numpy as np
import pytest

import ahb
from tests.invariants import checked_match


@pytest.mark.parametrize(("design", "ceiling"), [("linear", 0.4), ("box", 0.6), ("friedman", 0.55)])
def test_unit_effects_stay_under_an_error_ceiling(design, ceiling):
    table = ahb.simulate(design, 1000, seed=11)
    result = checked_match(table, "t", "y", table.filter(regex=r"^x").columns, solver="fast")
    truth = table.true_effect[result.units.index]
    assert ceiling < truth.std()  # so the true average, given to every unit, would fail
    assert np.sqrt(((result.units.cate - truth) ** 2).mean()) < ceiling
    assert abs(result.effect.estimate - truth.mean()) < 3 * result.effect.se < 0.5


def test_the_interval_covers_where_a_standard_error_from_unit_effects_does_not():
    ours, from_units = [], []
    for seed in range(60):
        table = ahb.simulate("linear", 160, effect_scale=0, seed=seed)
        flawed = 0.7 * table.true_y0
        options = {"predictions": (flawed, flawed), "solver": "fast", "n_jobs": 1}
        result = checked_match(table, "t", "y", ["x1", "x2"], **options)
        cate = result.units.cate
        ours.append(result.effect.low <= 0 <= result.effect.high)
        from_units.append(abs(cate.mean()) <= 1.96 * cate.sem())
    assert np.mean(ours) >= 0.88
    assert np.mean(from_units) < 0.6


def test_an_interaction_that_both_models_shrink_is_balanced_anyway():
    biases = []
    for seed in range(5):
        table = ahb.simulate("friedman", 600, seed=seed)
        additive = (
            table.true_y0 - 3 * np.sin(np.pi * table.x1 * table.x2) + 2 * (table.x1 + table.x2)
        )
        names = [f"x{k}" for k in range(1, 9)]
        result = checked_match(
            table, "t", "y", names, predictions=(additive, additive), solver="fast"
        )
        missed = (table.true_y0 - additive) * result.weights * (2 * table.t - 1)
        biases.append(missed.sum() / table.t.sum())
    assert abs(np.mean(biases)) < 0.06
