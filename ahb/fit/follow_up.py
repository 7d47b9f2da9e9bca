"""How each row's follow-up stood at the horizon."""

import numpy as np

from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.tables.names import column_named

STATUSES = ("no event", "censored", "event")
NO_EVENT, CENSORED, EVENT = range(len(STATUSES))


@per_fit
def statuses(fit: Fit) -> np.ndarray:
    """Positions in `STATUSES`. An event after the horizon is no event."""
    follow_up = fit.outcome.follow_up
    assert follow_up
    return np.select([follow_up.had_event, follow_up.censored], [EVENT, CENSORED], NO_EVENT)


@per_fit
def has_censoring(fit: Fit) -> bool:
    """If so, rows count as other values than 0 and 1."""
    follow_up = fit.outcome.follow_up
    return bool(follow_up and follow_up.censored.any())


@per_fit
def empty_times(fit: Fit) -> frozenset[str]:
    """The columns of the follow-up that hold no value, as the dates do for a link's reader."""
    names = fit.study.roles.time_columns
    return frozenset(name for name in names if column_named(fit.table, name).isna().all())


def follow_up_columns(fit: Fit, rows: np.ndarray) -> dict[str, np.ndarray]:
    """For a table of those rows. There are none unless the outcome is a time to an event."""
    if (follow_up := fit.outcome.follow_up) is None:
        return {}
    return {
        "time": follow_up.times[rows],
        "status": np.array(STATUSES, object)[statuses(fit)[rows]],
        "counts_as": fit.outcome.values[rows],
    }
