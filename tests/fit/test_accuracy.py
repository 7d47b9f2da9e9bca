"""Quick guards on what the benchmarks measure at length."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ahb
from ahb.boxes.box_set import BoxSet, Conditions
from ahb.effects.average import weighted_estimate
from ahb.fit.distance import study_index
from ahb.matching.balancing import balancing
from ahb.matching.closest import find_closest
from ahb.matching.in_boxes import BoxMatching
from ahb.models.models import Predictions
from ahb.roles import Roles
from ahb.study.encoding import build_study
from tests.invariants import checked_match


@pytest.mark.parametrize(("design", "ceiling"), [("linear", 0.4), ("box", 0.6), ("friedman", 0.55)])
def test_unit_effects_stay_under_an_error_ceiling(design, ceiling):
    table = ahb.simulate(design, 1000, seed=11)
    result = checked_match(table, "t", "y", table.filter(regex=r"^x").columns, solver="fast")
    truth = table.true_effect[result.units.index]
    assert ceiling < truth.std()  # so the true average, given to every unit, would fail
    assert np.sqrt(((result.units.cate - truth) ** 2).mean()) < ceiling
    assert abs(result.effect.estimate - truth.mean()) < 3 * result.effect.se < 0.5


@pytest.mark.slow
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


def site_means_out_of_fold(site, values, known, folds, prior):
    means = np.empty(len(site))
    for fold in range(5):
        train = known & (folds != fold)
        sums, counts = (np.bincount(site[train], each, 40) for each in (values[train], None))
        means[folds == fold] = ((sums + prior) / (counts + 1))[site[folds == fold]]
    return means


@pytest.mark.slow
def test_the_noise_of_cross_fitting_does_not_bias_the_average():
    """With every site balanced, predictions differ within a site only by their folds' noise."""
    random, estimates = np.random.default_rng(0), []
    for _ in range(100):
        site, level = random.integers(0, 40, 500), random.normal(size=40)
        t = random.random(500) < expit(level[site] - 0.3)
        table = pd.DataFrame({"site": [f"s{each}" for each in site], "t": t})
        table["y"] = level[site] + random.normal(size=500)
        study = build_study(table, Roles("t", "y", ("site",)))
        site, t, folds = study.x[:, 0].astype(int), study.t, random.integers(0, 5, 500)
        f0 = site_means_out_of_fold(site, study.outcome.values, ~t, folds, 0)
        chance = site_means_out_of_fold(site, 1.0 * t, t | ~t, folds, 0.5)
        predictions = Predictions(f0, f0, np.log(chance / (1 - chance)))
        focal, shared = np.flatnonzero(t), predictions.shared_in_cells(study.x, True)
        everyone = Conditions(None, None, dict.fromkeys(range(40), True), None)
        unsolved = np.zeros((len(focal), 1), bool), *np.ones((3, len(focal)))
        boxes = BoxSet.from_conditions(study_index(study), focal, [everyone], *unsolved)
        closest, pooled = find_closest(study, boxes, np.ones(1), 10), BoxMatching.of(study, boxes)
        estimates.append(
            [
                weighted_estimate(each.balanced(balancing(study, f)), study.outcome, f, True).value
                for each, f in ((closest, shared), (closest, predictions), (pooled, predictions))
            ]
        )
    assert (abs(np.mean(estimates, axis=0)) < 0.07).all()  # at full priority the bias is 0.21
