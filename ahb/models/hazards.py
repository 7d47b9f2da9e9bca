"""Proportional hazards, of an event or of censoring, with a baseline for each arm."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ahb.models.additive import fit_additive
from ahb.models.folds import at_most
from ahb.models.inputs import Inputs

_FEWEST_EXITS = 10  # with fewer, the covariates are left out
_MOST_TO_TRAIN = 10_000  # per arm
_MOST_STEPS, _LONGEST_STEP, _SETTLED = 4, 1.5, 0.15  # of the log hazard ratio
_LARGEST_LOG_RATIO = 5
_LEAST_NEWTON_WEIGHT = 0.01


class Exits(NamedTuple):
    """When each row stopped being at risk, and whether it was by the cause that is modelled."""

    times: np.ndarray
    by_cause: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray) -> "Exits":
        return Exits(self.times[rows], self.by_cause[rows], self.weights[rows])


class Baseline(NamedTuple):
    """One arm's cumulative hazard: a step function that starts at 0."""

    times: np.ndarray  # of its steps
    totals: np.ndarray  # before the first step, and after each

    @classmethod
    def of(cls, exits: Exits, ratios: np.ndarray) -> "Baseline":
        """Breslow's, with those who exit at a time exposed for half of it, as ties call for."""
        times, place = np.unique(exits.times, return_inverse=True)
        risks = exits.weights * ratios
        at_risk = np.cumsum(np.bincount(place, risks)[::-1])[::-1]
        count, leaving = (np.bincount(place, v * exits.by_cause) for v in (exits.weights, risks))
        steps = count / (at_risk - leaving / 2)
        return cls(times[count > 0], np.append(0, np.cumsum(steps[count > 0])))

    def through(self, times: np.ndarray | float) -> np.ndarray:
        return self.totals[np.searchsorted(self.times, times, "right")]

    def before(self, times: np.ndarray | float) -> np.ndarray:
        return self.totals[np.searchsorted(self.times, times, "left")]


def hazard_ratios(inputs: Inputs, t: np.ndarray, exits: Exits) -> np.ndarray:
    """Each row's hazard against its arm's baseline, from Newton steps with the additive model.

    Its learned penalties keep only the terms that the data support, for each arm.
    """
    train, scores = at_most(t, _MOST_TO_TRAIN, 0), np.zeros(len(t))
    if exits.by_cause[train].sum() < _FEWEST_EXITS:
        return np.exp(scores)
    for _ in range(_MOST_STEPS):
        residuals, chances = martingale_residuals(t, exits, np.exp(scores))
        working, weights = scores + residuals / chances, chances * exits.weights
        with threadpool_limits(1, "blas"):  # the number of cores then changes no digit
            model = fit_additive(inputs.take(train), working[train], 0, t[train], weights[train])
            by_arm = model.predict(inputs)
        step = np.where(t, by_arm[:, 1], by_arm[:, 0]) - scores
        step = np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
        scores = np.clip(scores + step, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)
        if np.sqrt(np.average(step**2, weights=weights)) < _SETTLED:
            break
    return np.exp(scores)


def martingale_residuals(
    t: np.ndarray, exits: Exits, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Martingale residuals, and roughly each row's chance of an exit, which is their variance."""
    residuals, chances = np.empty((2, len(t)))
    for arm in (t, ~t):
        own, ratio = exits.take(arm), ratios[arm]
        baseline = Baseline.of(own, ratio)
        through, before = baseline.through(own.times), baseline.before(own.times)
        exposure = np.where(own.by_cause, (through + before) / 2, through)
        residuals[arm] = own.by_cause - ratio * exposure
        # The chance may not depend on the row's own exit, so it takes the arm's mean exposure.
        typical = np.average(exposure, weights=own.weights)
        chances[arm] = np.minimum(ratio * typical, 1)
    return residuals, np.maximum(chances, _LEAST_NEWTON_WEIGHT)
