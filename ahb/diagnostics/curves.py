"""Each arm's survival curve with its numbers at risk, before and after matching."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.effects.survival import (
    ARMS,
    Survival,
    curve_weights,
    estimate_survival,
    numbers_at_risk,
)
from ahb.fit.fit import Fit
from ahb.fit.survival import survival
from ahb.memo import per_fit

_ROUND_STEPS = (1, 1.2, 1.5, 2, 2.4, 2.5, 3, 4, 5, 6, 9, 10)  # with those of days and months


@dataclass(frozen=True, eq=False)
class Curve:
    treated: bool
    matched: bool
    points: pd.DataFrame  # `time`, `survival`, and the band from `low` to `high`
    weights: np.ndarray  # of the rows; 0 for those that are not in it
    ticks: np.ndarray  # the times of the next two, which are NaN where they are withheld
    at_risk: np.ndarray
    weighted_at_risk: np.ndarray
    pooled: bool = False  # its points are at round times, and not at each event
    last_is_rounded: bool = False  # of the numbers at risk

    @property
    def is_weighted(self) -> bool:
        return not np.allclose(self.weights[self.weights > 0], 1)


def survival_curves(fit: Fit, unmatched: bool = False) -> list[Curve]:
    """The matched arms, and on request those unmatched arms that differ from them."""
    curves = _curves(fit, survival(fit), fit.weights, matched=True)
    if unmatched:
        before = _curves(fit, unmatched_survival(fit), fit.study.sample_weights, matched=False)
        curves += [
            curve
            for curve, after in zip(before, curves, strict=True)
            if not np.allclose(*(each.weights / each.weights.max() for each in (curve, after)))
        ]
    return curves


def time_ticks(horizon: float) -> np.ndarray:
    """Round times from 0 to the horizon, at even steps if some divide it."""
    for parts in (6, 5, 4, 7):
        step = horizon / parts
        is_whole = horizon < 4 or float(step).is_integer()
        if is_whole and np.isclose(step / 10 ** np.floor(np.log10(step)), _ROUND_STEPS).any():
            return np.append((step * np.arange(parts)).round(12), horizon)
    power = 10 ** np.floor(np.log10(horizon / 6))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= horizon / 6.5)
    return np.append(np.arange(0, horizon - step / 2, step).round(12), horizon)


@per_fit
def unmatched_survival(fit: Fit) -> Survival:
    return estimate_survival(fit.study.t, fit.study.sample_weights, fit.outcome)


def _curves(fit: Fit, found: Survival, weights: np.ndarray, matched: bool) -> list[Curve]:
    follow_up, ticks, curves = fit.outcome.follow_up, time_ticks(found.horizon), []
    assert follow_up
    for treated, name in ARMS.items():
        own = curve_weights(fit.study.t == treated, weights)
        points = found.curves.loc[found.curves["arm"] == name, ["time", "survival", "low", "high"]]
        rows_left, weight_left = (
            numbers_at_risk(follow_up, each, ticks) for each in (1.0 * (own > 0), own)
        )
        curves.append(Curve(treated, matched, points, own, ticks, rows_left, weight_left))
    return curves
