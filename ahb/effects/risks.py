"""Intervals for the difference and the ratio of two risks, which hold when events are few.

An arm without events has no residuals, so its variance vanishes. Each arm gets Wilson's score
interval at its effective size instead. The two are combined as by Newcombe (1998) for the
difference, and by Donner and Zou (2012) for the ratio.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

# An arm's variance is drawn toward the binomial one, which counts as this many events.
_PRIOR_EVENTS = 1.0


class Risk(NamedTuple):
    """One arm's."""

    mean: float  # adjustment can take it a little past 0 or 1
    variance: float  # from the influence values
    size: float  # the effective number of rows


class _Limits(NamedTuple):
    risk: float
    below: float  # the distances to the ends of its interval
    above: float


@dataclass(frozen=True)
class RiskIntervals:
    treated: _Limits
    control: _Limits
    correlation: float

    @classmethod
    def of(cls, treated: Risk, control: Risk, variance: float, critical: float) -> Self:
        """`variance` is that of the difference."""
        covariance = (treated.variance + control.variance - variance) / 2
        correlation = covariance / np.sqrt(_steadied(treated) * _steadied(control))
        limits = _wilson(treated, critical), _wilson(control, critical)
        return cls(*limits, float(np.clip(correlation, -1, 1)))

    @property
    def difference(self) -> tuple[float, float]:
        treated, control = self.treated, self.control
        centre = treated.risk - control.risk
        return (
            centre - self._margin(treated.below, control.above),
            centre + self._margin(treated.above, control.below),
        )

    @property
    def ratio(self) -> tuple[float, float]:
        """It holds 1 just when `difference` holds 0. With no control at risk it has no end."""
        inverse = self._least_ratio(self.control, self.treated)
        return self._least_ratio(self.treated, self.control), 1 / inverse if inverse else np.inf

    def _margin(self, one: float, other: float) -> float:
        return float(np.sqrt(max(one**2 + other**2 - 2 * self.correlation * one * other, 0)))

    def _least_ratio(self, top: _Limits, bottom: _Limits) -> float:
        """The r at which the interval of `top - r * bottom` begins at 0: a quadratic's root."""
        square = bottom.risk**2 - bottom.above**2
        linear = top.risk * bottom.risk - self.correlation * top.below * bottom.above
        constant = top.risk**2 - top.below**2
        if top.risk < 1e-12:
            return 0.0
        return float(constant / (linear + np.sqrt(max(linear**2 - square * constant, 0))))


def risk_interval(arm: Risk, critical: float) -> tuple[float, float]:
    risk, below, above = _wilson(arm, critical)
    return max(risk - below, 0.0), min(risk + above, 1.0)


def _steadied(arm: Risk) -> float:
    return arm.variance + _PRIOR_EVENTS / arm.size**2


def _wilson(arm: Risk, critical: float) -> _Limits:
    risk = min(max(arm.mean, 0.0), 1.0)
    binomial = arm._replace(variance=risk * (1 - risk) / arm.size)
    pull = critical**2 / (arm.size * _steadied(binomial) / _steadied(arm))
    centre = (risk + pull / 2) / (1 + pull)
    half = float(np.sqrt(pull * (risk * (1 - risk) + pull / 4))) / (1 + pull)
    return _Limits(risk, max(risk - centre + half, 0.0), max(centre + half - risk, 0.0))
