"""An estimate with its influence values, and the one way from those to an interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.stats import t as student

from ahb.frozen import Frozen
from ahb.study.outcome import Outcome


@dataclass(frozen=True)
class Effect:
    """An average effect with its 95% interval. The risks are given for a binary outcome."""

    estimate: float
    se: float
    low: float
    high: float
    estimand: str
    treated_risk: float | None = None
    control_risk: float | None = None
    risk_ratio: float | None = None


@dataclass(frozen=True, eq=False)
class Influence(Frozen):
    """One source of error, independent of the others: each row's share of it.

    Its variance is `correction` times the sum of the squared values.
    """

    values: np.ndarray
    degrees_of_freedom: float
    correction: float = 1.0  # n / (n - 1) where the values are centred on their own mean

    @classmethod
    def of_mean(cls, values: np.ndarray, rows: np.ndarray) -> Self:
        """For the mean of `values` over a mask."""
        n = int(rows.sum())
        return cls(np.where(rows, values - values[rows].mean(), 0) / n, n - 1, n / (n - 1))

    @property
    def variance(self) -> float:
        return self.correction * float((self.values**2).sum())


class Interval(NamedTuple):
    se: float
    low: float
    high: float
    degrees_of_freedom: float


def interval(value: float, sources: Sequence[Influence]) -> Interval:
    """Student's 95% interval, with Satterthwaite's degrees of freedom.

    A few heavy matches leave the variance itself uncertain, which a normal interval would miss.
    """
    variance = sum(source.variance for source in sources)
    if not variance > 0:
        return Interval(0.0, value, value, np.inf)
    degrees = 1 / sum((each.variance / variance) ** 2 / each.degrees_of_freedom for each in sources)
    se = float(np.sqrt(variance))
    margin = float(student.ppf(0.975, degrees)) * se
    return Interval(se, value - margin, value + margin, degrees)


@dataclass(frozen=True, eq=False)
class Estimate:
    """The difference between the focal units' mean outcomes with and without treatment."""

    outcome: Outcome
    treated_mean: float
    control_mean: float
    sources: tuple[Influence, ...]

    @property
    def value(self) -> float:
        return float(self.treated_mean - self.control_mean)

    @property
    def influence(self) -> np.ndarray:
        """Each row's share of the estimate's error."""
        return np.sum([source.values for source in self.sources], axis=0)

    @property
    def interval(self) -> Interval:
        return interval(self.value, self.sources)

    def effect(self, estimand: str) -> Effect:
        """The numbers that are reported and stored."""
        se, low, high, _ = self.interval
        if not self.outcome.binary:
            return Effect(self.value, se, low, high, estimand)
        treated, control = float(self.treated_mean), float(self.control_mean)
        ratio = treated / control if control > 1e-12 and treated >= 0 else None
        return Effect(self.value, se, low, high, estimand, treated, control, ratio)
