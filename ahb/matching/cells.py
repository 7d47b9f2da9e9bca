"""Matching between *cells*: sets of rows that a method cannot tell apart.

A study's rows are sorted by content, outcome included, so breaking a tie by position would
always pick the lowest outcome. Tied rows share the match instead.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ahb.matching.matching import Matching, focal_weights
from ahb.study.study import Study


class Links(NamedTuple):
    """One arm's matches in the other."""

    focal: np.ndarray  # the rows that have a match
    focal_cells: np.ndarray
    pool: np.ndarray  # the other arm's rows
    pool_cells: np.ndarray
    shares: csr_array  # focal cells by pool cells: w(i, j) per unit of j's sampling weight


@dataclass(frozen=True, eq=False)
class CellMatching(Matching):
    links: tuple[Links, ...]  # for each focal arm

    @classmethod
    def of(cls, study: Study, links: Iterable[Links]) -> Self:
        links = tuple(links)
        return cls(study.t, *linked(links, study.sample_weights), study.sample_weights, links)

    @property
    def squared_weights(self) -> np.ndarray:
        """Each row's sum of the squares of what `match_weights` adds up."""
        return _column_sums(self.links, self.focal_weights, self.sample_weights, 2)

    def matches(self, row: int) -> pd.Series:
        [link] = (each for each in self.links if row in each.focal)
        weights = link.shares[link.focal_cells[link.focal == row]].toarray()[0, link.pool_cells]
        return pd.Series(weights * self.sample_weights[link.pool], link.pool)[weights > 0]

    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        sums, values = np.full(len(values), np.nan), values * self.sample_weights
        for link in self.links:
            totals = np.bincount(link.pool_cells, values[link.pool], link.shares.shape[1])
            sums[link.focal] = (link.shares @ totals)[link.focal_cells]
        return sums[rows]


def linked(links: tuple[Links, ...], sample_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `is_focal` and the `match_weights` of some links."""
    rows = np.arange(len(sample_weights))
    is_focal = np.isin(rows, np.concatenate([each.focal for each in links]))
    return is_focal, _column_sums(links, focal_weights(is_focal, sample_weights), sample_weights, 1)


def _column_sums(
    links: tuple[Links, ...], of_units: np.ndarray, of_matches: np.ndarray, power: int
) -> np.ndarray:
    sums = np.zeros(len(of_units))
    for link in links:
        counts = np.bincount(link.focal_cells, of_units[link.focal] ** power, link.shares.shape[0])
        sums[link.pool] = (counts @ link.shares.power(power))[link.pool_cells]
    return sums * of_matches**power
