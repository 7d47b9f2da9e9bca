"""How often a further outcome's interval holds the truth, where other covariates confound it."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit

import ahb

DRAWS, ROWS = 600, 800
COVARIATES = [f"x{k}" for k in range(1, 9)]
OUTCOMES = {
    "linear": "Linear in x3 and x4",
    "curved": "A square of x3, and x4 times x5",
    "risk": "Yes/no, in x3 and x4",
    "gaps": "The curved one, a quarter missing by x3 and arm",
}


def table_of(seed: int) -> pd.DataFrame:
    """The match is on `y`, which follows only x1 and x2. Every effect is the same for all units."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(len(COVARIATES), ROWS))
    x1, x2, x3, x4, x5 = x[:5]
    noise, luck = random.normal(size=(3, ROWS)), random.random((3, ROWS))
    t = luck[0] < expit(0.5 * x1 + 0.5 * x3 + 0.5 * x4 + 0.3 * x3**2 + 0.4 * x4 * x5 - 0.9)
    curved = x3 + 0.5 * x3**2 + x4 * x5 + t + noise[2]
    return pd.DataFrame(x.T, columns=COVARIATES).assign(
        t=t,
        y=2 * x1 + x2 + t + noise[0],
        linear=2 * x3 + x4 + t + noise[1],
        curved=curved,
        risk=luck[1] < 0.8 * expit(x3 + x4 - 1) + 0.1 * t,
        gaps=np.where(luck[2] < expit(0.8 * x3 - 0.6 * t - 1.1), np.nan, curved),
    )


def _draw(seed: int) -> list[dict[str, object]]:
    warnings.simplefilter("ignore", ahb.MatchWarning)
    table, found = table_of(seed), []
    result = ahb.match(table, "t", "y", COVARIATES, n_jobs=1)
    for name in OUTCOMES:
        effect, true = result.effect_on(name), 0.1 if name == "risk" else 1.0
        known = table.assign(weight=result.weights).dropna(subset=name)
        arms = [known[known["t"] == arm] for arm in (True, False)]
        treated, control = (np.average(arm[name], weights=arm["weight"]) for arm in arms)
        found.append(
            {
                "outcome": name,
                "covered": effect.low <= true <= effect.high,
                "error": effect.estimate - true,
                "se": effect.se,
                "plain_error": treated - control - true,
            }
        )
    return found


def measure() -> Iterator[dict[str, str]]:
    lines = [line for draw in Parallel(-1)(map(delayed(_draw), range(DRAWS))) for line in draw]
    for name, draws in pd.DataFrame(lines).groupby("outcome", sort=False):
        yield {
            "Further outcome": OUTCOMES[name],
            "Interval covers": f"{draws['covered'].mean():.1%}",
            "Bias": f"{draws['error'].mean():.3f}",
            "SD of error": f"{draws['error'].std():.3f}",
            "Mean SE": f"{draws['se'].mean():.3f}",
            "Bias of the weighted means alone": f"{draws['plain_error'].mean():.3f}",
        }
