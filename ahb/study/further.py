"""A study's rows under a further outcome."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.roles import FOLLOW_UP_ROLES, Roles
from ahb.study.checks import check_study
from ahb.study.durations import check_reach, time_unit
from ahb.study.outcome import read_outcome
from ahb.study.study import Study
from ahb.tables.columns import Column
from ahb.tables.names import column_named

TIME_COLUMNS = ("duration", "start_date", "end_date", "last_contact")


class Further(NamedTuple):
    study: Study  # the rows that have the outcome, in the first study's order
    observed: np.ndarray  # a mask of those rows in the first study


def further_roles(own: Roles, column: object, **given: Any) -> Roles:
    """`given` are `OUTCOME_ROLES`. The study's own outcome keeps those that are left out."""
    roles = replace(own.with_outcome(str(column)), labels=own.labels, **given)
    if roles.time_columns and _times(roles) == _times(own):
        roles = replace(roles, time_unit=roles.time_unit or own.time_unit)
    if roles.outcome != own.outcome:
        return roles
    kept = ["event", "outcome_unit"]
    if not roles.time_columns or _times(roles) == _times(own):
        kept += FOLLOW_UP_ROLES
    return replace(roles, **{n: getattr(own, n) for n in kept if getattr(roles, n) is None})


def is_own_outcome(study: Study, table: pd.DataFrame, roles: Roles) -> bool:
    own = study.roles
    if (roles.outcome, roles.horizon, _times(roles)) != (own.outcome, own.horizon, _times(own)):
        return False
    return read_outcome(table, roles, study.positions, study.outcome).event == own.event


def further_study(study: Study, table: pd.DataFrame, roles: Roles, fewest: int) -> Further:
    """It refuses an outcome that fewer than `fewest` rows of an arm have."""
    _check_roles(study, table, roles)
    outcome = read_outcome(table, roles, study.positions)
    own, observed = study.roles, ~np.isnan(outcome.values)
    is_same_time = (roles.outcome, _times(roles)) == (own.outcome, _times(own))
    if outcome.follow_up and is_same_time and outcome.event != own.event:
        raise InputError(
            f'In this run, "{own.outcome}" = {own.event} is the event and the other value means '
            "censored. Leave `event` out, or match again if they are the wrong way round."
        )
    treated, control = (int((observed & arm).sum()) for arm in (study.t, ~study.t))
    if min(treated, control) < fewest:
        raise InputError(
            f'"{roles.outcome}" is known for {treated:,} treated and {control:,} control rows of '
            f"the analysis, and an effect needs at least {fewest:,} in each arm."
        )
    found = replace(
        study,
        roles=replace(roles, event=outcome.event, time_unit=time_unit(table, roles)),
        outcome=replace(outcome, clusters=study.clusters, sampling=study.outcome.sampling),
    ).without(~observed, "missing outcome")
    check_study(found, fewest_per_arm=1)
    if follow_up := found.outcome.follow_up:
        check_reach(table, roles, found.positions, follow_up, found.t)
    return Further(found, observed)


def outcome_levels(study: Study, table: pd.DataFrame) -> list[str]:
    """Those without the event and with it. A quantity has none."""
    if not study.outcome.binary:
        return []
    levels = Column(column_named(table, study.outcome.name), study.positions).role_levels()
    others = [level for level in levels.values if level != study.outcome.event]
    return [str(others[0]) if others else "0", str(study.outcome.event)]


def _times(roles: Roles) -> list[str | None]:
    return [getattr(roles, name) for name in TIME_COLUMNS]


def _check_roles(study: Study, table: pd.DataFrame, roles: Roles) -> None:
    name, own = roles.outcome, study.roles
    column_named(table, name)
    taken = {
        own.id_column: "ID column",
        own.cluster_column: "cluster",
        own.sample_weight: "sampling weight",
        own.treatment: "treatment",
    }
    for column in (name, *roles.time_columns):
        if column in taken:
            raise InputError(
                f'"{column}" is the {taken[column]}, so it cannot be part of an outcome. Choose a '
                "column that was measured after treatment."
            )
    units = {str(each.time_unit).casefold().removesuffix("s") for each in (own, roles)}
    if own.time_unit and own.duration and roles.duration == own.duration and len(units) > 1:
        raise InputError(
            f'In this run, "{own.duration}" is in {own.time_unit}, and `time_unit` converts '
            f"nothing. Give the `horizon` in {own.time_unit}, and leave the unit out."
        )
    if name in own.covariates:
        raise InputError(
            f'"{name}" is a covariate: the arms were matched on it, so it shows no effect. To see '
            "whether the other covariates make the arms alike on it, run it as a placebo."
        )
    if name in own.time_columns and (follow_up := study.outcome.follow_up):
        # Where all without the event were followed to one last time, the mean is a restricted one.
        cut_short = ~follow_up.events & (follow_up.durations < follow_up.durations.max())
        if cut_short.any():
            raise InputError(
                f'"{name}" is part of the time to the event, which is censored in '
                f"{cut_short.sum():,} rows, and its plain mean would ignore that. The restricted "
                "mean survival time, which comes with the curves, allows for it."
            )
