"""Follow-up from a table's durations or dates, and what cannot be right in them."""

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from ahb.amounts import number_text
from ahb.errors import CellError, InputError
from ahb.findings import Finding
from ahb.roles import Roles
from ahb.study.follow_up import FollowUp
from ahb.tables.columns import CHOOSE_ANOTHER, Column, with_compact_dates
from ahb.tables.covariate import MICROSECONDS_PER_DAY
from ahb.tables.names import column_named, row_name

DAYS = "days"
_BY_CHANCE = 0.001
_FEWEST_ALIKE = 5  # so many rows with one time are no accident
_MOST_UNSEEN = 0.1  # of those at risk


def check_time_roles(roles: Roles) -> None:
    """Refuse a set of them that says too little, or the same thing twice."""
    ends = [name for name in (roles.end_date, roles.last_contact) if name is not None]
    if not roles.time_columns:
        if roles.horizon is not None:
            raise InputError(
                "A `horizon` needs a time to the event. Name its column as `duration`, or give "
                "`start_date` and `end_date`."
            )
        return
    if roles.duration is not None and len(roles.time_columns) > 1:
        raise InputError("`duration` and the dates each give the time to the event. Keep only one.")
    if roles.duration is None and roles.start_date is None:
        raise InputError("A time to the event needs a beginning. Name its column as `start_date`.")
    if roles.duration is None and not ends:
        raise InputError("`start_date` needs an `end_date`, a `last_contact` or both.")
    if roles.start_date in ends:
        raise InputError(f'"{roles.start_date}" cannot both start and end the follow-up.')
    for name in roles.time_columns:
        if name in (roles.treatment, roles.outcome):
            role = "treatment" if name == roles.treatment else "outcome"
            raise InputError(
                f'"{name}" is the {role}, so it cannot be a time too. The outcome is the column '
                "that says whether the event happened."
            )
        if name in roles.covariates and name != roles.start_date:
            raise InputError(f'"{name}" is part of the outcome. Remove it from the covariates.')


def time_unit(table: pd.DataFrame, roles: Roles) -> str | None:
    """Dates and spans of time are counted in days. Plain numbers are in the user's unit."""
    if not roles.time_columns:
        return None
    column = Column(_time_column(table, roles, roles.time_columns[0]))
    if column.kind != "date" and column.cells.dtype.kind != "m":
        return roles.time_unit
    if (roles.time_unit or DAYS).casefold() not in ("d", "day", DAYS):
        raise InputError(
            f'Time from "{column.name}" is counted in days, not in "{roles.time_unit}". Give the '
            "`horizon` in days, and leave `time_unit` empty."
        )
    return DAYS


def encode_follow_up(
    table: pd.DataFrame, roles: Roles, positions: np.ndarray, marks: np.ndarray
) -> FollowUp:
    """`marks` are 1 for the event, 0 without it, and NaN. A missing duration is NaN too."""
    events, known = marks == 1, ~np.isnan(marks)
    durations = np.full(len(marks), np.nan)
    columns = {
        name: Column(_time_column(table, roles, name), positions[known])
        for name in roles.time_columns
    }
    if roles.duration is not None:
        durations[known] = _durations(columns[roles.duration])
    else:
        durations[known] = _between_dates(columns, roles, events[known])
    _check_gaps(columns, roles, np.isnan(durations[known]), events[known])
    _check_followed(columns, roles, durations[known], events[known])
    if roles.horizon is None:
        middle, longest = map(number_text, np.nanquantile(durations, (0.5, 1)))
        raise InputError(
            "A time to an event needs a `horizon`: the time by which risks are compared. Half "
            f"of the rows were followed up to {middle}, and the longest up to {longest}."
        )
    return FollowUp(durations, events, roles.horizon, np.ones(len(marks)))


def check_reach(
    table: pd.DataFrame, roles: Roles, positions: np.ndarray, follow_up: FollowUp, t: np.ndarray
) -> None:
    """Refuse a horizon that an arm's follow-up does not reach, or that no event precedes."""
    durations, horizon = follow_up.durations, number_text(follow_up.horizon)
    source = " to ".join(f'"{name}"' for name in roles.time_columns[:2])
    source += "".join(f' or "{name}"' for name in roles.time_columns[2:])

    def row(place: int) -> str:
        return row_name(table.index, int(positions[place]))

    ends = [
        (durations[arm].max(), noun, arm)
        for arm, noun in ((t, "treated"), (~t, "controls"))
        if arm.any()
    ]
    longest, noun, arm = min(ends, key=lambda end: end[0])
    if longest < follow_up.horizon:
        raise InputError(
            f"The `horizon` of {horizon} is past the follow-up of the {noun}: their longest time "
            f"({source}) is {number_text(longest)}, in "
            f"{row(int((arm & (durations == longest)).argmax()))}. Choose one that both arms reach."
        )
    if follow_up.events.any() and not follow_up.had_event.any():
        first = int(np.where(follow_up.events, durations, np.inf).argmin())
        raise InputError(
            f"No event comes by the `horizon` of {horizon}: the first ({source}) is at "
            f"{number_text(durations[first])}, in {row(first)}. Choose a later one."
        )


def unseen_findings(
    table: pd.DataFrame, roles: Roles, positions: np.ndarray, follow_up: FollowUp | None
) -> list[Finding]:
    """Where events come to light after the last contact, censoring depends on the outcome."""
    dates = roles.start_date, roles.end_date, roles.last_contact
    if follow_up is None or None in dates or roles.end_date == roles.last_contact:
        return []
    start, _, last = (_times(Column(_time_column(table, roles, str(n)), positions)) for n in dates)
    seen_until, durations, shares = (last - start).round(9), follow_up.durations, [0.0]
    for time in np.linspace(0, follow_up.horizon, 5)[1:]:
        at_risk, lost = durations >= time, ~follow_up.events & (durations < time)
        unseen = at_risk & (seen_until < time)
        if unseen.sum() >= _FEWEST_ALIKE and lost.mean() > _MOST_UNSEEN:
            shares.append(unseen.sum() / at_risk.sum())
    if max(shares) <= _MOST_UNSEEN:
        return []
    text = (
        f"By the `horizon`, up to {max(shares):.0%} of those at risk are past their "
        f'"{roles.last_contact}". They count only because of a later "{roles.end_date}", while '
        "others are censored at their last contact, which can make both risks too high. Choose an "
        "earlier horizon, or, if all events were recorded up to some date, make that the last "
        "contact."
    )
    return [Finding("data.unseen", "caution", text)]


def _time_column(table: pd.DataFrame, roles: Roles, name: str) -> pd.Series:
    cells = column_named(table, name)
    return cells if name == roles.duration else with_compact_dates(cells)


def _durations(column: Column) -> np.ndarray:
    if column.kind == "date":
        raise InputError(
            f'"{column.name}" holds dates, and `duration` is a length of time. Name it as '
            "`end_date`, with a `start_date`."
        )
    values = _times(column)
    way_out = "Correct it, or declare it a missing code."
    column.refuse_any(values < 0, "a time of 0 or more", way_out)
    return values


def _between_dates(columns: dict[str, Column], roles: Roles, events: np.ndarray) -> np.ndarray:
    """Dates may be plain numbers, as SAS and Stata count days."""
    filled = [column for column in columns.values() if column.cells.notna().any()]
    if len({column.kind == "date" for column in filled}) > 1:
        dates, other = (next(c.name for c in filled if (c.kind == "date") == d) for d in (1, 0))
        raise CellError(
            f'"{dates}" holds dates and "{other}" does not, so no time lies between them. Set '
            f'the type of "{other}" to date.',
            other,
        )
    end, last = (
        columns[str(one or other)]
        for one, other in (
            (roles.end_date, roles.last_contact),
            (roles.last_contact, roles.end_date),
        )
    )
    start = _times(columns[str(roles.start_date)])
    # Rounded, or a whole day between two stamps could fall just short of the horizon.
    to_end, to_last = ((_times(column) - start).round(9) for column in (end, last))
    for column, wrong in ((end, to_end < 0), (last, ~events & (to_last < 0))):
        column.refuse_any(wrong, f'on or after "{roles.start_date}"', "Correct one of the two.")
    if end is not last and roles.horizon is not None:
        end.refuse_any(
            ~events & (to_end < roles.horizon) & (to_end != to_last) & ~np.isnan(to_last),
            f'possible for an event: "{roles.outcome}" says that there was none',
            "Correct one of the two, or choose the outcome that these dates belong to.",
        )
        _check_filler(end, last, ~events & (to_last < roles.horizon) & (to_end > to_last))
    return np.where(events, to_end, np.fmax(to_last, to_end))


def _check_filler(end: Column, last: Column, extended: np.ndarray) -> None:
    """One date for all without the event, such as 2099-12-31, would undo their censoring."""
    dates = _times(end)
    found, counts = np.unique(dates[extended], return_counts=True)
    if counts.max(initial=0) >= max(_FEWEST_ALIKE, extended.sum() / 2):
        end.refuse_any(
            extended & (dates == found[counts.argmax()]),
            f'the date of an event: many rows without one share it, after their "{last.name}"',
            "If it stands for no date, declare it a missing code. If all were followed until "
            "then, leave `last_contact` empty.",
        )


def _check_followed(
    columns: dict[str, Column], roles: Roles, durations: np.ndarray, events: np.ndarray
) -> None:
    """Rows that are censored at the start count for nothing, just as if they had no time."""
    rest = ~events & ~np.isnan(durations)
    if rest.sum() >= _FEWEST_ALIKE and events.any() and not durations[rest].any():
        column = columns[str(roles.duration or roles.last_contact or roles.end_date)]
        raise InputError(
            f'All {rest.sum():,} rows without the event have a time of 0, as by "{column.name}" in '
            f"{column.row_name(int(rest.argmax()))}, which would make the risk too high. Give the "
            "time at which each was last seen."
        )


def _times(column: Column) -> np.ndarray:
    if column.cells.dtype.kind == "m":
        return (column.cells / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    return (
        column.dates() / MICROSECONDS_PER_DAY
        if column.kind == "date"
        else column.numbers(CHOOSE_ANOTHER)
    )


def _check_gaps(
    columns: dict[str, Column], roles: Roles, missing: np.ndarray, events: np.ndarray
) -> None:
    """Leaving out mostly events, or mostly the rest, would change the risk."""
    if missing.all():
        empty = [name for name, column in columns.items() if np.isnan(_times(column)).all()]
        if empty:
            raise InputError(f'"{empty[0]}" is empty, so no row has a time. Choose another column.')
    counts = np.bincount(2 * events + missing, minlength=4).reshape(2, 2)
    lost_a_kind = ((counts[:, 0] == 0) & (counts[:, 1] > 0)).any()
    if not lost_a_kind and fisher_exact(counts).pvalue >= _BY_CHANCE:
        return
    side = int(np.argmax(counts[:, 1] / np.maximum(counts.sum(axis=1), 1)))
    first = int((missing & (events == side)).argmax())
    wanted = roles.end_date or roles.last_contact if side else roles.last_contact or roles.end_date
    column = columns[str(roles.duration or wanted)]
    if roles.start_date and np.isnan(_times(columns[roles.start_date])[first]):
        column = columns[roles.start_date]
    way_out = "Fill them in."
    if not side and roles.last_contact is None:
        way_out = (
            "Give the time at which each was last seen"
            + ", as `last_contact`" * (roles.duration is None)
            + "."
        )
    raise InputError(
        f"{counts[side, 1]:,} of the {counts[side].sum():,} rows {'with' if side else 'without'} "
        f'the event have no time: "{column.name}" is empty in {column.row_name(first)}. Leaving '
        f"them out would make the risk too {'low' if side else 'high'}. {way_out}"
    )
