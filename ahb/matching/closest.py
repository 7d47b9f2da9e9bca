"""Each unit's closest matches inside its box, and their weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ahb.boxes.box_set import BoxSet
from ahb.boxes.closest import TIED, Metric
from ahb.matching.cells import CellMatching, Links, linked
from ahb.matching.likeness import likeness
from ahb.matching.tilt import Balancing, tilted
from ahb.memo import per_fit
from ahb.study.cells import cell_means, cell_numbers
from ahb.study.study import Study


@dataclass(frozen=True, eq=False)
class ClosestMatching(CellMatching):
    """A unit's weights add up to 1. Identical rows of an arm are a cell.

    They share its weight equally, or by their sampling weights.
    """

    # One line for each `unit` and `cell`, by unit: its `distance`, and the whole cell's `weight`.
    pairs: pd.DataFrame
    cells: np.ndarray  # each row's

    @classmethod
    def of_pairs(
        cls, t: np.ndarray, sample_weights: np.ndarray, cells: np.ndarray, pairs: pd.DataFrame
    ) -> Self:
        units, place = np.unique(pairs["unit"], return_inverse=True)
        sizes = np.bincount(cells, sample_weights)
        each = pairs["weight"] / sizes[pairs["cell"]]
        shares = csr_array((each, (place, pairs["cell"])), (len(units), len(sizes)))
        links = (Links(units, np.arange(len(units)), np.arange(len(t)), cells, shares),)
        return cls(t, *linked(links, sample_weights), sample_weights, links, pairs, cells)

    def with_pairs(self, pairs: pd.DataFrame) -> Self:
        return self.of_pairs(self.t, self.sample_weights, self.cells, pairs)

    def among(self, rows: np.ndarray) -> Self:
        """The same matches and weights, for some of the units."""
        return self.with_pairs(self.pairs[np.isin(self.pairs["unit"], rows)])

    def distances(self, row: int, matches: np.ndarray) -> np.ndarray:
        own = self.pairs.iloc[slice(*self.pairs["unit"].searchsorted([row, row + 1]))]
        return own["distance"].to_numpy()[pd.Index(own["cell"]).get_indexer(self.cells[matches])]

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many matches each of some units has."""
        sizes = np.bincount(self.cells)[self.pairs["cell"]]
        return np.bincount(self.pairs["unit"], sizes)[rows].astype(np.int64)

    def served(self, row: int) -> pd.Series:
        """A row's weight as a match, indexed by the units that it is a match of."""
        cell = self.cells[row]
        own = self.pairs[(self.pairs["cell"] == cell) & (self.pairs["weight"] > 0)]
        share = self.sample_weights[row] / self.sample_weights[self.cells == cell].sum()
        return pd.Series(own["weight"].to_numpy() * share, own["unit"].array)

    def balanced(self, balancing: Balancing) -> Self:
        """The weights tilted, within each unit, until the matches' means near the units'."""
        weights = self.pairs["weight"].to_numpy(copy=True)
        shares = self.sample_weights / cell_means(self.sample_weights, self.cells)[self.cells]
        for arm in np.unique(self.t[self.is_focal]):
            lines = self.t[self.pairs["unit"]] == arm
            units, cells = (self.pairs[name].to_numpy()[lines] for name in ("unit", "cell"))
            used, matches = np.unique(cells, return_inverse=True)
            rows = np.flatnonzero(np.isin(self.cells, used))
            z = balancing(self, bool(arm))[rows] * shares[rows, None]
            z = cell_means(z, used.searchsorted(self.cells[rows]))
            weights[lines] = tilted(z, units, matches, weights[lines], self.sample_weights)
        return self.with_pairs(self.pairs.assign(weight=weights))


@per_fit
def arm_cells(study: Study) -> np.ndarray:
    return cell_numbers(study.x, study.t)


def find_closest(
    study: Study,
    boxes: BoxSet,
    importance: np.ndarray,
    wanted: int,
    known: Mapping[bool, Metric] | None = None,
) -> ClosestMatching:
    """Weighted by likeness alone. `importance` is how far each covariate moves the predictions.

    `known` has the `likeness` of any arm for which it has been worked out.
    """
    cells, found = arm_cells(study), []
    _, first, sizes = np.unique(cells, return_index=True, return_counts=True)
    copies = np.zeros(len(study), np.int64)
    copies[first] = sizes
    for arm in np.unique(study.t[boxes.found.rows]).tolist():
        metric = (known or {}).get(arm) or likeness(study, arm, importance)
        own = boxes.found.take(study.t[boxes.found.rows] == arm)
        box, row, distance = own.closest(metric, study.t, copies, wanted)
        weight = _by_likeness(box, distance, copies[row], wanted)
        if study.outcome.sampling is not None:
            weight *= cell_means(study.sample_weights, cells)[cells[row]]
            weight /= np.bincount(box, weight)[box]
        columns = {"unit": own.rows[box], "cell": cells[row], "distance": distance}
        found.append(pd.DataFrame(columns | {"weight": weight}))
    pairs = pd.concat(found).sort_values("unit", kind="stable", ignore_index=True)
    return ClosestMatching.of_pairs(study.t, study.sample_weights, cells, pairs)


def _by_likeness(
    box: np.ndarray, distance: np.ndarray, copies: np.ndarray, wanted: int
) -> np.ndarray:
    """exp(-c / tau): c is the distance beyond the closest match's, tau its mean over the rest."""
    starts = np.flatnonzero(np.diff(box, prepend=-1))

    def total(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts)[box]

    # Those tied for the last place share the places left, or their number would swamp the closest.
    last = distance >= np.maximum.reduceat(distance, starts)[box] - TIED
    left = np.clip(wanted - total(copies * ~last), 1, total(copies * last))
    places = copies * np.where(last, left / total(copies * last), 1)
    beyond = distance - np.minimum.reduceat(distance, starts)[box]
    beyond[beyond <= TIED] = 0
    tau = total(places * beyond) / np.maximum(total(places) - 1, 1)
    weights = places * np.exp(-beyond / np.maximum(tau, TIED))
    return weights / total(weights)
