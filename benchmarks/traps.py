"""Ordinary kinds of data that invite a false finding. The treatment `t` never changes `y`.

Covariates are the columns that begin with `x`. Nothing tells the match which trap it is in.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

Design = Callable[[Generator], pd.DataFrame]


def _table(x: np.ndarray, t: np.ndarray, y: np.ndarray, **more: object) -> pd.DataFrame:
    columns = {f"x{k + 1}": values for k, values in enumerate(x)}
    return pd.DataFrame(columns | {"t": 1 * t, "y": 1.0 * y} | more)


def _chosen(rng: Generator, logit: np.ndarray) -> np.ndarray:
    return rng.logistic(size=len(logit)) < logit


def rare_event(
    rng: Generator, treated: int, controls: int, risk: float, pull: float
) -> pd.DataFrame:
    """`pull` is how far the treated stand apart on x1, which also raises the risk."""
    t = np.arange(treated + controls) < treated
    x = rng.normal(size=(3, len(t)))
    x[0] += pull * t
    chance, y = risk * np.exp(pull * (x[0] - pull) - pull**2 / 2), np.zeros(len(t), bool)
    while not y.any():  # a study without any event is refused
        y = rng.random(len(t)) < chance
    return _table(x, t, y)


def gap_at_random(rng: Generator, strength: float) -> pd.DataFrame:
    x = rng.normal(size=(3, 600))
    t = _chosen(rng, strength * x[0] + 0.4 * x[1] - 0.4)
    y = 2 * strength * x[0] + x[1] + rng.normal(size=600)
    x[0, rng.random(600) < 0.3] = np.nan
    return _table(x, t, y)


def gap_by_covariate(rng: Generator) -> pd.DataFrame:
    """x1 confounds through its square, and is missing where x2 is high."""
    x = rng.normal(size=(3, 800))
    x[0] = 0.8 * x[0] + 0.6 * x[2]
    t = _chosen(rng, 0.6 * x[0] ** 2 + 0.4 * x[1] - 1.2)
    y = x[0] ** 2 + x[1] - x[2] + rng.normal(size=800)
    x[0, _chosen(rng, 1.5 * x[1] - 1.2)] = np.nan
    return _table(x, t, y)


def gap_in_category(rng: Generator) -> pd.DataFrame:
    x, stage = rng.normal(size=(2, 1000)), rng.integers(0, 3, 1000)
    t = _chosen(rng, stage - 1.5 + 0.3 * x[0])
    y = _chosen(rng, 1.2 * stage - 1.5 + 0.5 * x[0])
    known = np.where(rng.random(1000) < 0.3, None, np.take(["early", "middle", "late"], stage))
    return _table(x, t, y, x_stage=known)


def harmless_gaps(rng: Generator) -> pd.DataFrame:
    """x1 bears on the outcome alone, and x2 on the treatment alone."""
    x = rng.normal(size=(3, 600))
    t = _chosen(rng, 0.8 * x[1] + 0.5 * x[2] - 0.4)
    y = x[0] + x[2] + rng.normal(size=600)
    x[:2][rng.random((2, 600)) < 0.3] = np.nan
    return _table(x, t, y)


def schools(rng: Generator, count: int, compliance: float, binary: bool) -> pd.DataFrame:
    """Of uneven size. x3 is the same for a whole school."""
    school = np.repeat(range(count), 3 + rng.lognormal(np.log(450 / count), 0.7, count).astype(int))
    x = rng.normal(size=(3, len(school)))
    x[2] = rng.normal(size=count)[school]
    offered = rng.permutation(count)[school] < 0.4 * count
    t = offered == (rng.random(len(school)) < compliance)
    y = x[0] + 0.4 * x[2] + 0.6 * rng.normal(size=count)[school] + rng.normal(size=len(school))
    return _table(x, t, y > 1 if binary else y, site=[f"S{k}" for k in school])


def visits(rng: Generator, switching: bool) -> pd.DataFrame:
    """Five rows a person. With `switching`, a person's treatment varies around their own habit."""
    person = np.repeat(range(120), 5)
    x = rng.normal(size=(3, 120))[:, person]
    x[1] += rng.normal(size=600)
    habit = (0.7 * x[0, ::5] + rng.logistic(size=120) - 0.5)[person]
    t = _chosen(rng, habit) if switching else habit > 0
    y = x[0] + 0.5 * x[1] + rng.normal(size=120)[person] + 0.7 * rng.normal(size=600)
    return _table(x, t, y, patient_id=1000 + person)


def hospitals(rng: Generator, count: int, rows: int, strength: float, even: bool) -> pd.DataFrame:
    """`x_hospital` is a whole number, and a hospital's quality bears on treatment and outcome."""
    quality, sizes = (
        rng.normal(size=count),
        np.ones(count) if even else rng.lognormal(0, 0.7, count),
    )
    k, x = rng.choice(count, rows, p=sizes / sizes.sum()), rng.normal(size=(2, rows))
    t = _chosen(rng, strength * quality[k] + 0.5 * x[0] - 0.3)
    y = 1.5 * strength * quality[k] + x[0] + rng.normal(size=rows)
    codes = 101 + np.arange(count) if even else rng.choice(9000, count, replace=False)
    return _table(x, t, y, x_hospital=codes[k])


def whole_numbers(rng: Generator) -> pd.DataFrame:
    """No trap: an age with a curve, and years of school with a step, confound as quantities."""
    age, years = rng.integers(18, 70, 1000), rng.integers(6, 21, 1000)
    risk = ((age - 45) / 15) ** 2 / 2 + (years >= 12) + years / 10
    return _table(
        np.array([age, years]), _chosen(rng, risk - 3), 1.5 * risk + rng.normal(size=1000)
    )


def hidden_twin(rng: Generator, rows: int, pull: float, noise: float, binary: bool) -> pd.DataFrame:
    """A confounder that is not in the table is exactly as strong as x1."""
    x, hidden = rng.normal(size=(2, rows)), rng.normal(size=rows)
    if binary:
        x[0], hidden = np.sign(x[0]), np.sign(hidden)
    t = _chosen(rng, pull * (x[0] + hidden) + 0.3 * x[1] - 0.3)
    return _table(x, t, x[0] + hidden + 0.5 * x[1] + noise * rng.normal(size=rows))


RARE: dict[str, Design] = {
    "0.5% risk, 30 treated": partial(rare_event, treated=30, controls=600, risk=0.005, pull=0),
    "2% risk, 50 treated, confounded": partial(
        rare_event, treated=50, controls=500, risk=0.02, pull=0.7
    ),
    "1% risk, 200 treated, confounded": partial(
        rare_event, treated=200, controls=600, risk=0.01, pull=0.5
    ),
}
GAPS: dict[str, Design] = {
    "Strong confounder missing at random": partial(gap_at_random, strength=1.0),
    "Weak confounder missing at random": partial(gap_at_random, strength=0.35),
    "Curved confounder missing by another covariate": gap_by_covariate,
    "Category missing at random, yes/no outcome": gap_in_category,
    "Gaps that do not confound": harmless_gaps,
}
CLUSTERS: dict[str, Design] = {
    "20 schools": partial(schools, count=20, compliance=1.0, binary=False),
    "60 schools, 90% comply, yes/no outcome": partial(
        schools, count=60, compliance=0.9, binary=True
    ),
    "Five visits a person": partial(visits, switching=False),
    "Five visits, treatment varies": partial(visits, switching=True),
}
CODES: dict[str, Design] = {
    "20 codes, weak": partial(hospitals, count=20, rows=600, strength=0.35, even=True),
    "30 codes": partial(hospitals, count=30, rows=600, strength=1.0, even=True),
    "60 scattered codes, uneven": partial(hospitals, count=60, rows=800, strength=0.8, even=False),
    "Age and years of school": whole_numbers,
}
HIDDEN: dict[str, Design] = {
    "Normal, 3,000 rows": partial(hidden_twin, rows=3000, pull=0.5, noise=0.3, binary=False),
    "Two-valued, 800 rows": partial(hidden_twin, rows=800, pull=0.5, noise=1.0, binary=True),
    "Weak, 800 rows": partial(hidden_twin, rows=800, pull=0.25, noise=1.0, binary=False),
}
