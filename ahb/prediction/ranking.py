"""New people in the order of their expected benefit, and where a budget ends."""

import numpy as np
import pandas as pd

from ahb.prediction.cutoff import Cutoff
from ahb.tables.columns import Column
from ahb.tables.names import column_named

CHOSEN, TIED, BELOW = "within the cut-off", "tied at the cut-off", "below the cut-off"
BENEFIT, NO_BENEFIT, NO_ESTIMATE = "benefit expected", "no benefit expected", "no estimate"
_ROUNDING = 1e-9  # relative; a closer gap is the arithmetic's, as in 3 * 0.1 > 0.3


def ranked(
    table: pd.DataFrame, benefits: pd.Series, cutoff: Cutoff, harms_all: bool = False
) -> pd.DataFrame:
    """`rank`, `status`, `benefit` and any costs, best first, under positions in the table.

    A benefit is NaN for someone without an estimate, who comes last. People of equal benefit
    share a rank, and are never parted by the order of the rows.
    """
    benefit = benefits.to_numpy(float) + 0.0
    known = ~np.isnan(benefit)
    costs = person_costs(table, cutoff)
    order = np.flatnonzero(known)[np.argsort(-benefit[known], kind="stable")]
    noise = _ROUNDING * np.abs(benefit[known]).max(initial=0)
    first = np.diff(benefit[order], prepend=np.inf) < -noise
    rank = np.maximum.accumulate(np.where(first, np.arange(1, len(order) + 1), 0))
    order = order[np.lexsort((order, rank))]

    helped = (benefit[order] > noise) & (not harms_all)
    status = np.full(len(order), BENEFIT, object)
    if cutoff.limit is not None:
        status = _against(
            cutoff.limit, rank, np.ones(len(order)) if cutoff.budget is None else costs[order]
        )
    status[~helped] = NO_BENEFIT
    listed = pd.DataFrame({"rank": pd.array(rank, "Int64"), "status": status}, index=order)
    listed["benefit"] = benefit[order]
    if cutoff.has_costs:
        listed["cost"], listed["cumulative_cost"] = costs[order], costs[order].cumsum()
    listed = listed.reindex(np.append(order, np.flatnonzero(~known)))
    return listed.assign(status=listed["status"].fillna(NO_ESTIMATE).astype("str"))


def _against(limit: float, rank: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The list ends at the first rank that does not fit whole, even if a later one is cheaper."""
    of_rank, most = pd.Series(costs).groupby(rank), limit * (1 + _ROUNDING / 1e3)
    before = np.append(0, costs.cumsum())[rank - 1]
    all_fit, one_fits = (
        before + of_rank.transform(how).to_numpy() <= most for how in ("sum", "min")
    )
    return np.select([all_fit, one_fits], [CHOSEN, TIED], BELOW).astype(object)


def person_costs(table: pd.DataFrame, cutoff: Cutoff) -> np.ndarray:
    if cutoff.cost_column is None:
        return np.full(len(table), cutoff.cost or 0.0)
    column = Column(column_named(table, cutoff.cost_column))
    costs = column.numbers("choose another `cost_column`")
    column.refuse_any(~(costs >= 0), "a cost of 0 or more", "Give everyone a cost.")
    return costs
