"""An outcome, as numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ahb.errors import CellError, InputError
from ahb.frozen import Frozen
from ahb.roles import Level, Roles
from ahb.study.arms import level_position
from ahb.study.durations import check_time_roles, encode_follow_up
from ahb.study.follow_up import FollowUp
from ahb.tables.columns import Column
from ahb.tables.levels import is_no, is_yes, names_censoring, stands_alone
from ahb.tables.names import column_named

_MOST_STATUSES = 6  # a column with more values is no list of what ended the follow-up


@dataclass(frozen=True, eq=False)
class Outcome(Frozen):
    name: str
    values: np.ndarray  # float64; in a study, one for each row and none missing
    event: Level | None = None  # the level that counts as 1, if the outcome is binary
    symbol: str | None = None  # such as "$" or "kg"
    clusters: np.ndarray | None = None  # a number for each row; rows with one share their noise
    sampling: np.ndarray | None = None  # the sampling weights, as the table has them
    # With it, `values` say who had the event by the horizon. The pipeline then weights them for
    # censoring, after which they are right on average, but no longer only 0 and 1.
    follow_up: FollowUp | None = None
    # A fit fills these in. The levels are those without the event and with it.
    column_label: str | None = None
    levels: tuple[str, ...] = ()
    level_labels: tuple[str, ...] = ()  # the level itself where it has no label

    @property
    def binary(self) -> bool:
        """Whether its means are risks."""
        return self.event is not None

    @cached_property
    def sample_weights(self) -> np.ndarray:
        """With a mean of 1. Without sampling weights, all are 1."""
        given = np.ones(len(self.values)) if self.sampling is None else self.sampling
        weights = given / given.max()
        weights /= weights.mean()
        weights.setflags(write=False)
        return weights

    @property
    def label(self) -> str:
        """What the values are, such as "died = yes", or a label that says as much alone."""
        column = self.column_label or self.name
        if self.event is None:
            return column
        if not self.levels:
            return f"{column} = {self.event}"
        other, event = self.level_labels
        if is_yes(event) and is_no(other) and column != self.name:
            return column
        alone = event != self.levels[1] and stands_alone(event, column, self.name)
        return event if alone else f"{column} = {event}"

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            values=self.values[rows],
            clusters=None if self.clusters is None else self.clusters[rows],
            sampling=None if self.sampling is None else self.sampling[rows],
            follow_up=self.follow_up and self.follow_up.take(rows),
        )


def read_outcome(
    table: pd.DataFrame, roles: Roles, positions: np.ndarray, like: Outcome | None = None
) -> Outcome:
    """Of the rows at `positions`, with its follow-up if it has one. A missing value is NaN."""
    check_time_roles(roles)
    column = Column(column_named(table, roles.outcome), positions)
    if not roles.time_columns or column.cells.isna().all():
        return replace(encode_outcome(column, roles.event, like), symbol=roles.outcome_unit)
    outcome = _encode_events(column, roles.event)
    follow_up = encode_follow_up(table, roles, positions, outcome.values)
    values = np.where(np.isnan(follow_up.durations), np.nan, follow_up.had_event)
    return replace(outcome, values=values, symbol=roles.outcome_unit, follow_up=follow_up)


def _encode_events(column: Column, event: Level | None) -> Outcome:
    """Whether the event ended each row's follow-up. It may have for all, since the times vary."""
    levels, subject = column.role_levels(), f'Outcome column "{column.name}"'
    if len(levels) > 2:
        competing = (
            ", or recode it as the event against all the rest. Competing events then count as "
            "censoring, which overstates the risk"
        )
        raise InputError(
            f"With a time to the event, the outcome says whether the event happened, and "
            f'"{column.name}" has {levels.listing()}. Choose a column of two values'
            f"{competing * (len(levels) <= _MOST_STATUSES)}."
        )
    if event is None and len(levels) == 2 and names_censoring(column.name):
        raise InputError(
            f"{subject} has {levels.listing()}, and its name leaves open which is the event and "
            "which means censored. Give the level of the event as `event`."
        )
    if len(levels) != 1 or is_no(levels.values[0]):
        return encode_outcome(column, event)
    if event is not None:
        level_position(levels, event, subject)
    elif not is_yes(levels.values[0]):
        raise InputError(
            f"{subject} has only {levels.listing()}. If that is the event, give it as `event`."
        )
    if blank := int((levels.codes < 0).sum()):
        raise InputError(
            f"{subject} has only {levels.listing()}, and is empty in {blank:,} rows, first in "
            f"{column.row_name(int(levels.codes.argmin()))}. Leaving them out would keep only "
            "those with the event. If empty means no event, fill it in, or else remove those rows."
        )
    return Outcome(column.name, np.ones(len(levels.codes)), levels.values[0])


def encode_outcome(column: Column, event: Level | None, like: Outcome | None = None) -> Outcome:
    """Two values make a binary outcome, unless the outcome that it is `like` is a quantity."""
    subject = f'Outcome column "{column.name}"'
    kind = column.kind
    if kind == "date":
        raise InputError(f"{subject} holds dates. Convert it to numbers, such as a count of days.")
    if kind == "number" and event is None:
        y = column.numbers()
        seen = y[~np.isnan(y)]
        if like is None and np.isin(seen, (0, 1)).all():
            return Outcome(column.name, y, 1)
        if like or not np.ptp(seen) or not np.isin(seen, (seen.min(), seen.max())).all():
            return Outcome(column.name, y)
    levels = column.role_levels()
    has = f"{subject} has {len(levels):,} value{'s' * (len(levels) != 1)}: {levels.listing()}."
    if len(levels) > 2:
        if event is not None:
            raise InputError(f"{has} An event level needs exactly two. Leave it out, or recode.")
        raise CellError(
            f"{has} An outcome must be numbers, or have two values. Recode it, declare a missing "
            "code, or set its type to number if these are the labels of numbers.",
            column.name,
        )
    if len(levels) < 2:
        raise InputError(f"{has} An outcome that never varies shows no effect. Choose another.")
    if event is None:
        _, one = levels.no_and_yes() or (None, None)
    else:
        one = level_position(levels, event, subject)
    if one is None:
        raise InputError(f"{has} Say which of them is the event, which counts as 1.")
    y = np.where(levels.codes < 0, np.nan, levels.codes == one)
    return Outcome(column.name, y, levels.values[one])
