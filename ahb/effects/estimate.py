"""An estimate with its influence values, and the numbers that are reported from it."""

from dataclasses import dataclass

import numpy as np

from ahb.effects.risks import Risk, RiskIntervals
from ahb.effects.variance import Influence, Interval, critical_value, interval
from ahb.shown import Shown


@dataclass(frozen=True, repr=False)
class Effect(Shown):
    """An average effect with its 95% interval. Risks and their ratio are for a binary outcome."""

    estimate: float
    se: float
    low: float
    high: float
    estimand: str
    treated_risk: float | None = None
    control_risk: float | None = None
    risk_ratio: float | None = None  # None too if the risk without treatment is 0
    ratio_low: float | None = None
    ratio_high: float | None = None  # infinite in that case

    def __post_init__(self) -> None:
        if self.ratio_low is not None and self.ratio_high is None:
            object.__setattr__(self, "ratio_high", np.inf)

    @property
    def plain(self) -> dict[str, float | str | None]:
        """For JSON, which has no infinity."""
        return {name: None if value == np.inf else value for name, value in vars(self).items()}


@dataclass(frozen=True, eq=False)
class Estimate:
    """The difference between the focal units' mean outcomes with and without treatment."""

    treated_mean: float
    control_mean: float
    sources: tuple[Influence, ...]  # independent of each other
    risks: tuple[Risk, Risk] | None = None  # with and without treatment, for a binary outcome

    @property
    def value(self) -> float:
        return float(self.treated_mean - self.control_mean)

    @property
    def influence(self) -> np.ndarray:
        """Each row's share of the estimate's error."""
        return np.sum([source.values for source in self.sources], axis=0)

    @property
    def interval(self) -> Interval:
        """From the influence values alone. That of `effect` also allows for few events."""
        return interval(self.value, self.sources)

    def effect(self, estimand: str) -> Effect:
        """The numbers that are reported and stored."""
        se, low, high, degrees_of_freedom = self.interval
        if self.risks is None:
            return Effect(self.value, se, low, high, estimand)
        critical = critical_value(degrees_of_freedom)
        found = RiskIntervals.of(*self.risks, se**2, critical)
        low, high = found.difference
        low, high = min(low, self.value), max(high, self.value)
        treated, control = found.treated.risk, found.control.risk
        ratio = treated / control if control > 1e-12 else None
        # The standard error follows the interval, or it would claim the precision that it lacks.
        se = (high - low) / (2 * critical)
        return Effect(self.value, se, low, high, estimand, treated, control, ratio, *found.ratio)
