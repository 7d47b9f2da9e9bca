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

from ahb.matching.matching import Matching


class Links(NamedTuple):
    """One arm's matches in the other."""

    focal: np.ndarray  # the rows that have a match
    focal_cells: np.ndarray
    pool: np.ndarray  # the other arm's rows
    pool_cells: np.ndarray
    shares: csr_array  # focal cells by pool cells: w(i, j) for each of their rows


@dataclass(frozen=True, eq=False)
class CellMatching(Matching):
    links: tuple[Links, ...]  # for each focal arm

    @classmethod
    def of(cls, t: np.ndarray, links: Iterable[Links]) -> Self:
        links = tuple(links)
        is_focal = np.isin(np.arange(len(t)), np.concatenate([each.focal for each in links]))
        return cls(t, is_focal, _column_sums(links, len(t), 1), links)

    @property
    def squared_weights(self) -> np.ndarray:
        """Each row's sum of w(i, j) squared, as a match."""
        return _column_sums(self.links, len(self.t), 2)

    def matches(self, row: int) -> pd.Series:
        [link] = (each for each in self.links if row in each.focal)
        weights = link.shares[link.focal_cells[link.focal == row]].toarray()[0, link.pool_cells]
        return pd.Series(weights, link.pool)[weights > 0]

    def matched_sums(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        sums = np.full(len(values), np.nan)
        for link in self.links:
            totals = np.bincount(link.pool_cells, values[link.pool], link.shares.shape[1])
            sums[link.focal] = (link.shares @ totals)[link.focal_cells]
        return sums[rows]


def _column_sums(links: tuple[Links, ...], rows: int, power: int) -> np.ndarray:
    sums = np.zeros(rows)
    for link in links:
        counts = np.bincount(link.focal_cells, minlength=link.shares.shape[0])
        sums[link.pool] = (counts @ link.shares.power(power))[link.pool_cells]
    return sums
