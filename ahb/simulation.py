"""Studies whose true effects are known, for teaching and for the benchmarks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ahb.errors import InputError, require_name

Surface = Callable[[np.ndarray], np.ndarray]  # takes covariates by rows


@dataclass(frozen=True)
class Design:
    relevant: int
    irrelevant: int
    control_outcome: Surface
    effect: Surface
    log_odds: Surface


def _rises_with_both(x: np.ndarray) -> np.ndarray:
    return 2 * (x[0] + x[1] - 1)


def _wave(x: np.ndarray) -> np.ndarray:
    return np.sin(np.pi * x[0] * x[1])


DESIGNS = {
    # A tilted plane.
    "linear": Design(2, 2, lambda x: 4 * x[0] + 2 * x[1], lambda x: 1 + 3 * x[0], _rises_with_both),
    # Flat terraces with sharp steps.
    "box": Design(
        2,
        2,
        lambda x: 3 * (x[0] > 0.5) + 2 * (x[1] > 0.3),
        lambda x: 1 + 3 * ((x[0] > 0.3) & (x[1] > 0.5)),
        _rises_with_both,
    ),
    # A bowl, among ten covariates that do not matter.
    "irrelevant": Design(
        2,
        10,
        lambda x: 5 * x[0] ** 2 + 3 * x[1] ** 2,
        lambda x: 1 + 12 * (x[0] - 0.5) ** 2,
        _rises_with_both,
    ),
    # A wave that also drives treatment.
    "friedman": Design(
        5,
        3,
        lambda x: 3 * _wave(x) + 6 * (x[2] - 0.5) ** 2 + 3 * x[3] + 1.5 * x[4],
        lambda x: 1 + 2 * (x[0] + x[1]),
        lambda x: logit(np.clip(_wave(x), 0.1, 0.9)),
    ),
    # Ten weak confounders.
    "weak": Design(
        10,
        0,
        lambda x: 0.6 * x[:10].sum(axis=0),
        lambda x: np.full(x.shape[1], 2.0),
        lambda x: 1.2 * (x[:10].sum(axis=0) - 5) - 0.7,
    ),
    # A curve that is steep and then flat, with random treatment.
    "steep_flat": Design(
        1,
        0,
        lambda x: 10 * np.minimum(x[0] / 0.3, 1),
        lambda x: np.full(x.shape[1], 2.0),
        lambda x: np.zeros(x.shape[1]),
    ),
}


def simulate(
    design: str = "linear",
    n: int = 600,
    *,
    noise: float = 1.0,
    confounding: float = 1.0,
    irrelevant: int | None = None,
    effect_scale: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """A table of covariates `x1`, `x2`, ... uniform on [0, 1], treatment `t` and outcome `y`.

    The truth is in `true_y0` (the mean outcome without treatment), `true_effect` and
    `true_propensity`. `noise` is the outcome's standard deviation around its mean, `confounding`
    multiplies the log odds of treatment, `irrelevant` counts covariates that affect nothing, and
    `effect_scale` multiplies every effect.
    """
    require_name(design, DESIGNS, "design")
    chosen = DESIGNS[design]
    irrelevant = chosen.irrelevant if irrelevant is None else irrelevant
    for name, value, least in (("n", n, 1), ("noise", noise, 0), ("irrelevant", irrelevant, 0)):
        if not value >= least:
            raise InputError(f"{name} must be {least} or more, not {value!r}.")
    rng = np.random.default_rng(seed)
    # The draws that matter come first, so that adding irrelevant covariates changes nothing else.
    lottery, errors = rng.random(n), rng.normal(size=n)
    x = rng.random((chosen.relevant + irrelevant, n))
    propensity = expit(confounding * chosen.log_odds(x))
    t = lottery < propensity
    y0, effect = chosen.control_outcome(x).astype(float), effect_scale * chosen.effect(x)
    return pd.DataFrame({f"x{k + 1}": values for k, values in enumerate(x)}).assign(
        t=t.astype(int),
        y=y0 + t * effect + noise * errors,
        true_y0=y0,
        true_effect=effect,
        true_propensity=propensity,
    )
