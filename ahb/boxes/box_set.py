"""Units' boxes. No code outside this package knows how a box is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np

from ahb.boxes.batches import in_batches, line_by_line, nearby_order
from ahb.boxes.bearings import condition_bearings
from ahb.boxes.bits import pack
from ahb.boxes.closest import Closest, Metric, closest_members
from ahb.boxes.groups import group_sums, match_weights
from ahb.boxes.index import RankIndex, members
from ahb.frozen import Frozen


class BoxStatus(StrEnum):
    OPTIMAL = "optimal"
    FEASIBLE = "feasible"  # a valid box, but a better one may exist
    UNDECIDED = "undecided"  # no box was found, and none was ruled out
    NO_BOX = "no box"  # proven: none meets the limits


class Conditions(NamedTuple):
    """What each box asks of one covariate, in the values of `Study.x`."""

    low: np.ndarray | None  # NaN where no value is inside; None if the covariate has no order
    high: np.ndarray | None
    levels: dict[int, np.ndarray]  # by level: whether it is inside
    missing: np.ndarray | None  # None if no row lacks a value


@dataclass(frozen=True, eq=False)
class BoxSet(Frozen):
    """One entry for each unit. A unit without a box has an infinite objective and no members."""

    index: RankIndex
    rows: np.ndarray  # the units, ascending
    _bounds: np.ndarray  # see ahb.boxes.index
    restricted: np.ndarray  # units by covariates: the conditions on these alone give the group
    gamma: np.ndarray
    objective: np.ndarray
    gap: np.ndarray  # the most by which any box could do better; 0 where that is settled

    @classmethod
    def from_conditions(
        cls, index: RankIndex, rows: np.ndarray, conditions: Sequence[Conditions], *solved: Any
    ) -> Self:
        """`solved` are the last four fields. Every rank comes out in range, whatever is given."""
        p, bounds = len(index.ranks), np.zeros((len(rows), index.switch_start[-1]), np.int32)
        bounds[:, p : 2 * p] = -1
        for k, (low, high, levels, missing) in enumerate(conditions):
            ordered, switches = coded_values(index, k)
            if len(ordered):
                if low is None or high is None:
                    raise ValueError(f"covariate {k} has no bounds")
                bounds[:, k] = np.searchsorted(ordered, low)
                beyond = np.where(np.isnan(high), 0, np.searchsorted(ordered, high, "right"))
                bounds[:, p + k] = beyond - 1
            for entry, level in enumerate(switches, index.switch_start[k]):
                bounds[:, entry] = missing if np.isnan(level) else levels[int(level)]
        return cls(index, rows, bounds, *solved)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_box(self) -> np.ndarray:
        return np.isfinite(self.objective)

    @property
    def undecided(self) -> np.ndarray:
        """Where the search stopped before it found a box or ruled one out."""
        return self.status == BoxStatus.UNDECIDED

    @property
    def status(self) -> np.ndarray:
        """A `BoxStatus` for each unit."""
        settled = self.gap == 0
        with_box = np.where(settled, BoxStatus.OPTIMAL, BoxStatus.FEASIBLE)
        without = np.where(settled, BoxStatus.NO_BOX, BoxStatus.UNDECIDED)
        return np.where(self.has_box, with_box, without)

    @cached_property
    def found(self) -> "BoxSet":
        """The units that have a box."""
        return self.take(self.has_box)

    def take(self, which: np.ndarray | slice) -> "BoxSet":
        return BoxSet(self.index, *(array[which] for array in self._arrays))

    def of(self, rows: np.ndarray | Sequence[int]) -> "BoxSet":
        """The entries of some of the units."""
        return self.take(self._place_of(rows))

    def among(self, kept: np.ndarray, index: RankIndex) -> "BoxSet":
        """The same conditions on a mask of the rows, which holds these units and has this index."""
        conditions = [self.conditions(k) for k in range(len(index.ranks))]
        rows, unproven = (np.cumsum(kept) - 1)[self.rows], np.full(len(self), np.inf)
        solved = self.restricted, self.gamma, self.objective, unproven
        return self.from_conditions(index, rows, conditions, *solved)

    def updated(self, other: "BoxSet") -> "BoxSet":
        """With the boxes that `other` has for some of these units."""
        arrays = [array.copy() for array in self._arrays]
        for array, newer in zip(arrays, other.found._arrays, strict=True):
            array[self._place_of(other.found.rows)] = newer
        return BoxSet(self.index, *arrays)

    def members(self, row: int) -> np.ndarray:
        """The rows in a unit's box, ascending."""
        return members(self.index, self._bounds[self._place_of([row])[0]])

    def sums(self, *columns: np.ndarray) -> np.ndarray:
        """Columns by boxes: each column's sum over the box's members."""
        values = np.column_stack(columns).astype(float, order="C")
        rules, order = self._rules, self._order
        return line_by_line(lambda part: group_sums(self.index, rules[part], values), order).T

    def shared_among(self, matches: np.ndarray, own: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Each row's total, where every box shares its unit's `own` weight among its members in a
        mask, by their `sizes`. All three have a value for each row."""
        bits, totals, sizes = pack(matches), own[self.rows], sizes.copy()

        def shared(part: np.ndarray) -> np.ndarray:
            return match_weights(self.index, self._rules[part], bits, totals[part], sizes)

        return reduce(np.add, in_batches(shared, self._order))

    def closest(self, metric: Metric, t: np.ndarray, copies: np.ndarray, wanted: int) -> Closest:
        """Each box's closest members of the other arm; see `closest_members`."""
        boxes = self._rules, self.rows, self._order
        return closest_members(self.index, *boxes, metric, t, copies, wanted)

    def holds(self, row: int) -> np.ndarray:
        """Which boxes a row lies in."""
        index, bounds, p = self.index, self._bounds, len(self.index.ranks)
        inside = np.ones(len(self), bool)
        for k, code in enumerate(index.codes[:, row]):
            if code < index.ranks[k]:
                inside &= (bounds[:, k] <= code) & (code <= bounds[:, p + k])
            else:
                inside &= bounds[:, index.switch_start[k] + code - index.ranks[k]] == 1
        return inside

    def shares_admitted(self) -> np.ndarray:
        """Boxes by covariates: the share of all rows that each condition alone lets in."""
        index, bounds, (p, n) = self.index, self._bounds, self.index.by_code.shape
        admitted = np.empty((len(self), p))
        for k, ranks in enumerate(index.ranks):
            below = index.rows_below[index.code_start[k] : index.code_start[k + 1]]
            switches = bounds[:, index.switch_start[k] : index.switch_start[k + 1]]
            in_range = np.maximum(below[bounds[:, p + k] + 1] - below[bounds[:, k]], 0)
            admitted[:, k] = in_range + switches @ np.diff(below[ranks:])
        return admitted / n

    def bearings(self, points: np.ndarray) -> np.ndarray:
        """Boxes by covariates; see `condition_bearings`."""
        arrays = self._bounds, self.restricted, self.rows.astype(np.int64), points
        return condition_bearings(self.index, *(np.array(array, order="C") for array in arrays))

    def next_outside(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows' nearest values below and above each box, or infinity."""
        padded = np.concatenate([[-np.inf], coded_values(self.index, k)[0], [np.inf]])
        ends = self._bounds[:, k], self._bounds[:, len(self.index.ranks) + k] + 2
        return padded[ends[0]], padded[ends[1]]

    def conditions(self, k: int) -> Conditions:
        ordered, switches = coded_values(self.index, k)
        low = high = missing = None
        if len(ordered):
            ends = self._bounds[:, [k, len(self.index.ranks) + k]].T
            low, high = np.where(ends[0] <= ends[1], ordered.take(ends, mode="clip"), np.nan)
        levels = {}
        for entry, level in enumerate(switches, self.index.switch_start[k]):
            if np.isnan(level):
                missing = self._bounds[:, entry] == 1
            else:
                levels[int(level)] = self._bounds[:, entry] == 1
        return Conditions(low, high, levels, missing)

    @cached_property
    def _rules(self) -> np.ndarray:
        """The boxes with their `restricted` conditions alone, whose members are sooner listed."""
        index, covariates = self.index, np.arange(len(self.index.ranks))
        switches = np.repeat(covariates, np.diff(index.switch_start))
        opened = np.concatenate([0 * covariates, index.ranks - 1, np.ones_like(switches)])
        stays = self.restricted[:, np.concatenate([covariates, covariates, switches])]
        return np.where(stays, self._bounds, opened).astype(np.int32, order="C")

    @cached_property
    def _order(self) -> np.ndarray:
        return nearby_order(self._rules)

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.rows, self._bounds, self.restricted, self.gamma, self.objective, self.gap

    def _place_of(self, rows: np.ndarray | Sequence[int]) -> np.ndarray:
        places = np.searchsorted(self.rows, rows)
        if (self.rows.take(places, mode="clip") != rows).any():
            raise KeyError("a row is not among these units")
        return places


def coded_values(index: RankIndex, k: int) -> list[np.ndarray]:
    """A covariate's ordered values, and its switches' levels, with NaN for missing."""
    return np.split(
        index.value[index.code_start[k] : index.code_start[k + 1] - 1], [index.ranks[k]]
    )
