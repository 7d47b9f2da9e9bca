"""The arms and the outcome as far as a form's roles settle them. What does not fit is unknown."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.roles import Roles
from ahb.study.arms import split_arms
from ahb.study.follow_up import FollowUp
from ahb.study.outcome import encode_outcome, read_outcome
from ahb.tables.columns import Column
from ahb.tables.names import column_named

UNCHOSEN = ""  # stands for a treatment or an outcome, which `Roles` must have
_ANY_HORIZON = float(np.finfo(float).tiny)  # no duration depends on it, and no date contradicts it


class SoFar(NamedTuple):
    rows: np.ndarray  # positions in the table
    t: np.ndarray  # all rows are in one arm while the arms are unknown
    y: np.ndarray | None
    follow_up: FollowUp | None  # while there is no horizon, it is infinite


def study_so_far(table: pd.DataFrame, roles: Roles) -> SoFar:
    """Which of two levels is the treated one, or a plain outcome's event, need not be settled."""
    rows, t = _arms(table, roles)
    if (follow_up := _follow_up(table, roles, rows)) is not None:
        known = ~np.isnan(follow_up.durations)
        follow_up = follow_up.take(known)
        return SoFar(rows[known], t[known], follow_up.had_event.astype(float), follow_up)
    if (y := _outcome(table, roles, rows)) is None:
        return SoFar(rows, t, None, None)
    known = ~np.isnan(y)
    return SoFar(rows[known], t[known], y[known], None)


def _arms(table: pd.DataFrame, roles: Roles) -> tuple[np.ndarray, np.ndarray]:
    with suppress(InputError):
        column = Column(column_named(table, roles.treatment))
        levels, treated, control = column.role_levels(), roles.treated, roles.control
        if len(levels) == 2 and treated is None and not levels.no_and_yes():
            treated, control = levels.values
        arms = split_arms(column, treated, None if len(levels) == 2 else control)
        rows = np.flatnonzero(arms.treated | arms.control)
        return rows, arms.treated[rows]
    return np.arange(len(table)), np.zeros(len(table), bool)


def _follow_up(table: pd.DataFrame, roles: Roles, rows: np.ndarray) -> FollowUp | None:
    if roles.time_columns:
        with suppress(InputError):
            asked = replace(roles, covariates=(), horizon=_ANY_HORIZON)
            found = read_outcome(table, asked, rows).follow_up
            return found and replace(found, horizon=roles.horizon or np.inf)
    return None


def _outcome(table: pd.DataFrame, roles: Roles, rows: np.ndarray) -> np.ndarray | None:
    with suppress(InputError):
        column, event = Column(column_named(table, roles.outcome), rows), None
        may_be_two = column.kind == "category" or column.cells.nunique() == 2
        if may_be_two and len(levels := column.role_levels()) == 2:
            event = levels.values[0]
        return encode_outcome(column, event).values
    return None
