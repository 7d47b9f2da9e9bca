"""Shapes that the default models must find, and noise that they must leave alone."""

import numpy as np
import pandas as pd
import pytest

from ahb.models.fitting import fit_models
from ahb.roles import Roles
from ahb.study.encoding import build_study

NAMES = ("a", "b", "c", "d")
SHAPES = {
    "steps that meet": lambda x: 2 * np.sign((x.c - 0.4) * x.d),
    "three conditions": lambda x: 4.0 * ((x.a > -0.5) & (x.b < 0.6) & (x.d > 0)),
    "ripples": lambda x: 2 * np.sin(2 * x.b) * np.sin(2 * x.c),
    "causes that multiply": lambda x: np.exp(0.5 + 0.4 * (x.a + x.b - x.c + x.d)),
}


def fitted(shape, noise):
    """The covariates, and their cross-fitted predictions. The effect is 1."""
    random = np.random.default_rng(3)
    table = pd.DataFrame(random.normal(size=(800, 4)), columns=NAMES)
    table["t"] = random.integers(0, 2, 800)
    table["y"] = shape(table) + table.t + noise(random)
    study = build_study(table, Roles("t", "y", NAMES))
    return table.iloc[study.positions], fit_models(study, None, None, 0, 1, lambda done: None)[1]


@pytest.mark.parametrize("name", SHAPES)
def test_the_models_find_the_shape(name):
    table, predictions = fitted(SHAPES[name], lambda random: random.normal(size=800))
    truth = SHAPES[name](table)
    assert ((predictions.f0 - truth) ** 2).mean() < 0.15 * truth.var()
    assert np.sqrt(((predictions.f1 - predictions.f0 - 1) ** 2).mean()) < 0.4


def test_outliers_earn_no_term():
    _, predictions = fitted(lambda x: 0 * x.a, lambda random: random.standard_t(2, 800))
    assert predictions.f0.std() < 0.3 and (predictions.f1 - predictions.f0).std() < 0.3


def test_no_curve_runs_away_where_an_arm_has_no_rows():
    """Costs that follow last year's, with a long tail that the few controls do not reach."""
    for seed in range(8, 14):
        random = np.random.default_rng(seed)
        prior, age = 1000 * np.exp(2 * random.normal(size=300)), random.integers(20, 80, 300)
        table = pd.DataFrame({"prior": prior, "age": age, "t": random.random(300) < 0.8})
        table["y"] = 10 * prior**0.7 * np.exp(random.normal(size=300) / 2) + 500 * table.t
        study = build_study(table, Roles("t", "y", ("prior", "age")))
        predictions = fit_models(study, None, None, 0, 1, lambda done: None)[1]
        assert np.abs([predictions.f0, predictions.f1]).max() < 2 * table.y.max()
