"""Units and their matches as a list, which stays short however many rows are identical."""

import numpy as np
import pandas as pd

from ahb.fit.fit import Fit
from ahb.fit.unit import unit_match
from ahb.matching.closest import ClosestMatching
from ahb.memo import per_fit

PAIR_COLUMNS = ("stands_for", "weight", "distance", "outcome", "predicted")


@per_fit
def line_leaders(fit: Fit) -> np.ndarray:
    """The row under which each row is listed as a match.

    That is itself, unless it is one of more identical rows than a unit asks for. Those share one
    line, under the first of them in the table.
    """
    rows = np.arange(len(fit.study))
    if not isinstance(fit.matching, ClosestMatching):
        return rows
    cells = fit.matching.cells
    first = pd.Series(fit.study.positions).groupby(cells).idxmin().to_numpy()
    return np.where(np.bincount(cells)[cells] > fit.settings.n_matches, first[cells], rows)


@per_fit
def _lines(fit: Fit) -> pd.DataFrame:
    """By leader: how many rows it `stands_for`, their `total` sampling weight, and their means."""
    leaders, sampling = line_leaders(fit), fit.study.sample_weights
    values = {"outcome": fit.outcome.values, "predicted": fit.predictions.under(fit.study.t)}
    totals = np.bincount(leaders, sampling)
    lines = pd.DataFrame(values).mul(sampling / totals[leaders], axis=0).groupby(leaders)
    means = lines.sum().assign(stands_for=lines.size(), total=totals[np.unique(leaders)])
    return means.rename_axis("match").reset_index()


def listed_pairs(fit: Fit, units: np.ndarray) -> pd.DataFrame:
    """A line for each `unit`, in the order given, and each `match`, heaviest first."""
    matching, lines = fit.matching, _lines(fit)
    if isinstance(matching, ClosestMatching):
        pairs = matching.pairs[matching.pairs["unit"].isin(units)]
        pairs = pairs.merge(lines.assign(cell=matching.cells[lines["match"]]))
        totals = np.bincount(matching.cells, matching.sample_weights)
        pairs["weight"] *= pairs["total"] / totals[pairs["cell"]]
    else:
        found = (unit_match(fit, unit) for unit in units.tolist())
        columns = (
            {"unit": u.row, "match": u.matches, "weight": u.weights, "distance": u.distances}
            for u in found
        )
        pairs = pd.concat(map(pd.DataFrame, columns)).merge(lines)
    place, positions = pd.Index(units).get_indexer(pairs["unit"]), fit.study.positions
    order = np.lexsort((positions[pairs["match"]], pairs["distance"], -pairs["weight"], place))
    return pairs[["unit", "match", *PAIR_COLUMNS]].iloc[order]


def count_pairs(fit: Fit) -> int:
    """How many lines `listed_pairs` has for all focal units."""
    matching = fit.matching
    if isinstance(matching, ClosestMatching):
        return int(np.bincount(matching.cells[_lines(fit)["match"]])[matching.pairs["cell"]].sum())
    return int(matching.counts(fit.focal).sum())
