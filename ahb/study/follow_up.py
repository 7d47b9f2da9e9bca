"""A time to an event: how long each row was followed, and whether the event ended that."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ahb.frozen import Frozen


@dataclass(frozen=True, eq=False)
class FollowUp(Frozen):
    durations: np.ndarray
    events: np.ndarray  # bool: the duration ended with the event, even if after the horizon
    horizon: float
    # Each row's hazard of censoring against its arm's baseline. The pipeline fits it.
    censoring_ratios: np.ndarray

    @property
    def times(self) -> np.ndarray:
        """Nothing after the horizon is used."""
        return np.minimum(self.durations, self.horizon)

    @property
    def had_event(self) -> np.ndarray:
        """By the horizon, or at it."""
        return self.events & (self.durations <= self.horizon)

    @property
    def censored(self) -> np.ndarray:
        """Last seen before the horizon, so that the outcome is not known."""
        return ~self.events & (self.durations < self.horizon)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            durations=self.durations[rows],
            events=self.events[rows],
            censoring_ratios=self.censoring_ratios[rows],
        )
