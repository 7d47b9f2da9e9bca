"""Matching each unit with all of the other arm in its box."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ahb.boxes.box_set import BoxSet
from ahb.matching.matching import Matching, focal_weights
from ahb.matching.tilt import Balancing, tilted
from ahb.study.study import Study


@dataclass(frozen=True, eq=False)
class BoxMatching(Matching):
    """w(i, j) is `tilt[j]` times j's share, by sampling weight, of the matches in i's box."""

    boxes: BoxSet
    tilt: np.ndarray

    @classmethod
    def of(cls, study: Study, boxes: BoxSet, weights: np.ndarray | None = None) -> Self:
        """Each box shares its unit's weight. A stored run brings the `weights` that gives."""
        t, sampling = study.t, study.sample_weights
        is_focal = np.isin(np.arange(len(t)), boxes.found.rows)
        own = focal_weights(is_focal, sampling)
        if weights is None:
            by_arm = (
                boxes.take(t[boxes.rows] == arm).shared_among(t != arm, own, sampling)
                for arm in (True, False)
            )
            match_weights = np.add(*by_arm)
        else:
            match_weights = np.maximum(weights - own, 0)
        return cls(t, is_focal, match_weights, sampling, boxes, np.ones(len(t)))

    def reweighted(self, match_weights: np.ndarray) -> Self:
        before = self.match_weights
        change = np.divide(match_weights, before, out=np.zeros(len(before)), where=before > 0)
        return replace(self, match_weights=match_weights, tilt=self.tilt * change)

    def matches(self, row: int) -> pd.Series:
        members = self.boxes.members(row)
        matches = members[self.t[members] != self.t[row]]
        sizes = self.sample_weights[matches]
        return pd.Series(self.tilt[matches] * sizes / sizes.sum(), matches)

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many matches each of some units has."""
        treated, controls = self.boxes.of(rows).sums(self.t, ~self.t).astype(np.int64)
        return treated * ~self.t[rows] + controls * self.t[rows]

    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        t, both = self.t, (self.sample_weights, self.sample_weights * self.tilt * values)
        n1, sum1, n0, sum0 = self.boxes.of(rows).sums(*(a * v for a in (t, ~t) for v in both))
        return np.where(t[rows], sum0 / n0, sum1 / n1)

    def balanced(self, balancing: Balancing) -> Self:
        """As in a run without closest matches: all the arm's matches are tilted as one pool."""
        weights = self.match_weights.copy()
        for arm in np.unique(self.t[self.is_focal]):
            used = np.flatnonzero(weights * (self.t != arm))
            z, one_unit = balancing(self, bool(arm)), np.zeros(len(used), int)
            shares = tilted(z, one_unit, used, weights[used], np.ones(1))
            weights[used] = shares * weights[used].sum()
        return self.reweighted(weights)
