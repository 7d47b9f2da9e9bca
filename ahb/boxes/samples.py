"""Ever smaller samples of the rows, on which a large box is as well placed and far sooner found.

A sample is a problem of its own. Each of its ranks stands for the table's ranks up to its next one,
so its boxes are boxes of the table too. Units join it as new units.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ahb.boxes.bits import pack
from ahb.boxes.index import RankIndex, index_codes
from ahb.boxes.neighbours import in_blocks

if TYPE_CHECKING:
    from ahb.boxes.problem import Problem

THINNING = 4  # each sample holds one in this many rows of the one before
FEWEST = 300


class Sample(NamedTuple):
    problem: "Problem"
    share: float  # of the table's rows
    slots: np.ndarray  # per code: its place in the table's arrays with an entry per code
    places: np.ndarray  # its rows' places in the table's tree order

    def around(self, table: "Problem", units: np.ndarray) -> "Problem":
        """With some of the table's units as its new units."""
        codes = self._codes(table.index, table.index.codes[:, units].T).T
        place = np.searchsorted(self.places[:-1], table.neighbours.place[units])
        return self.problem.with_units(codes, table.points[units], table.t[units], place)

    def from_table(self, table: RankIndex, boxes: np.ndarray) -> np.ndarray:
        p, out = len(table.ranks), boxes.copy()
        for side in (slice(p), slice(p, 2 * p)):
            out[:, side] = self._codes(table, boxes[:, side])
        return out

    def to_table(self, table: RankIndex, boxes: np.ndarray) -> np.ndarray:
        p, out = len(table.ranks), boxes.copy()
        own, start = self.problem.index.code_start[:-1], table.code_start[:-1]
        out[:, :p] = self.slots[own + boxes[:, :p]] - start
        out[:, p : 2 * p] = self.slots[own + boxes[:, p : 2 * p] + 1] - start - 1
        return out

    def _codes(self, table: RankIndex, codes: np.ndarray) -> np.ndarray:
        slots = np.searchsorted(self.slots, table.code_start[:-1] + codes, "right") - 1
        return slots - self.problem.index.code_start[:-1]


def make_samples(table: "Problem") -> list[Sample]:
    """The smallest first. Each lies within the next, and holds the same share of both arms."""
    t = table.t[: table.index.by_code.shape[1]]
    samples: list[Sample] = []
    arms = [np.flatnonzero(t == arm) for arm in (0, 1)]
    while sum(map(len, arms)) >= THINNING * FEWEST:
        arms = [_thinned(rows, len(samples)) for rows in arms]
        samples.append(_sample(table, np.sort(np.concatenate(arms))))
    return samples[::-1]


def _thinned(rows: np.ndarray, seed: int) -> np.ndarray:
    """One by lot from each run of rows. A study's rows are sorted, so that spreads them evenly."""
    runs = np.arange(len(rows) // THINNING)
    return rows[THINNING * runs + np.random.default_rng(seed).integers(THINNING, size=len(runs))]


def _sample(table: "Problem", rows: np.ndarray) -> Sample:
    index = table.index
    start, codes = index.code_start[:-1], index.codes[:, rows]
    covariate = np.repeat(np.arange(len(start)), np.diff(index.code_start))
    code = np.arange(len(covariate)) - start[covariate]
    # All switches stay, so that a box keeps its layout, and all ranks where a width is limited.
    kept = (code == 0) | (code >= index.ranks[covariate]) | table.limited[covariate]
    kept[start[:, None] + codes] = True
    slots, before = np.flatnonzero(kept), np.cumsum(kept) - kept
    ranks = before[start + index.ranks] - before[start]
    codes = (before[start[:, None] + codes] - before[start, None]).astype(np.int32)
    order = np.argsort(table.neighbours.place[rows])
    points, t = table.points[rows], table.t[rows]
    problem = table._replace(
        index=index_codes(codes, ranks, np.diff(index.switch_start), index.value[slots]),
        neighbours=in_blocks(points, order),
        points=points,
        t=t,
        arms=np.stack([pack(t == 0), pack(t == 1)]),
        highest_from=np.minimum(table.highest_from[slots], ranks[covariate[slots]] - 1, dtype="i4"),
        cumulative_change=table.cumulative_change[slots],
        noisiness=table.noisiness[rows],
    )
    share = len(rows) / index.by_code.shape[1]
    return Sample(problem, share, slots, table.neighbours.place[rows[order]])
