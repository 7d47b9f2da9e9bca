"""Designs that strain the models or the overlap. The effect is 1 for every unit."""

import numpy as np
import pandas as pd
from scipy.special import expit

HARD = ("sites", "chequered", "skewed", "poor_overlap", "rippled")
_SITES = 60


def hard_table(design: str, n: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    a, b, unrelated, noise = random.normal(size=(4, n))
    table = pd.DataFrame({"x1": a, "x2": b, "x3": unrelated})
    if design == "sites":
        site = random.integers(0, _SITES, n)
        level = random.normal(size=_SITES)[site]
        table["x4"] = pd.Categorical(site)
        untreated, logit = 2 * a + b + 2 * level + noise, 0.4 * a + level
    elif design == "chequered":
        untreated, logit = 2 * np.sign(a * b) + noise, 1.2 * np.sign(a * b)
    elif design == "rippled":
        ripples = np.sin(2 * a) * np.sin(2 * b)
        untreated, logit = 1.5 * ripples + noise, 2 * ripples
    elif design == "skewed":
        untreated, logit = np.exp(0.7 + 0.8 * a + 0.4 * b + 0.8 * noise), 0.8 * a + 0.5 * b - 0.5
    else:
        untreated, logit = 2 * a + a**2 + noise, 2.5 * a
    t = (random.random(n) < expit(logit)).astype(int)
    return table.assign(t=t, y=untreated + t, true_effect=1.0)
