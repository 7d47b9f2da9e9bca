"""The design of a comparison, which any outcome can then be estimated on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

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
    match_weights: np.ndarray  # each row's sum of w(i, j) as a match

    @property
    def weights(self) -> np.ndarray:
        """With 1 more for being focal. Each arm's add up to the number of focal units."""
        return self.is_focal + self.match_weights

    @abstractmethod
    def matches(self, row: int) -> pd.Series:
        """A focal unit's w(i, j), indexed by j."""

    @abstractmethod
    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each focal unit i in `rows`, the sum of w(i, j) * values[j]."""


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0
