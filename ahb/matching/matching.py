"""The design of a comparison, which any outcome can then be estimated on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ahb.frozen import Frozen


@dataclass(frozen=True, eq=False)
class Matching(Frozen, ABC):
    """Focal unit i is compared with rows j of the other arm, at weights w(i, j).

    The pairs may be too many to list, so each kind of matching stores them in its own way.
    """

    t: np.ndarray
    is_focal: np.ndarray
    match_weights: np.ndarray  # each row's sum of w(i, j), times i's focal weight, as a match
    sample_weights: np.ndarray  # all 1 in a study that has none

    @cached_property
    def focal_weights(self) -> np.ndarray:
        weights = focal_weights(self.is_focal, self.sample_weights)
        weights.setflags(write=False)
        return weights

    @property
    def weights(self) -> np.ndarray:
        """As a unit and as a match. Each arm's add up to the number of focal units."""
        return self.focal_weights + self.match_weights

    @abstractmethod
    def matches(self, row: int) -> pd.Series:
        """A focal unit's w(i, j), indexed by j."""

    @abstractmethod
    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each focal unit i in `rows`, the sum of w(i, j) * values[j]."""


def focal_weights(is_focal: np.ndarray, sample_weights: np.ndarray) -> np.ndarray:
    """Each row's weight as a unit in the average. Those of the focal units have a mean of 1."""
    if not is_focal.any():
        return np.zeros(len(is_focal))
    return is_focal * sample_weights / sample_weights[is_focal].mean()


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0
