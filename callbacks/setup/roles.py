"""The roles as they stand: what the user chose, and a suggestion for each of the rest."""

from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ahb.errors import InputError
from ahb.pool import members
from ahb.roles import AUTO, FOLLOW_UP_ROLES, ROLE_SPECS, Roles, key_of_level
from ahb.study.arms import other_levels
from ahb.study.labels import NamedLevel, named_levels
from ahb.study.so_far import UNCHOSEN
from ahb.study.suggest import Suggestion, suggest_cluster, suggest_roles
from ahb.tables.columns import Column
from ahb.tables.limits import MAX_LEVELS
from ahb.tables.profile import LevelChoice, levels_of
from callbacks.setup.form import to_horizon
from callbacks.setup.table import Source, per_source
from layouts.setup.choices import Choices, timing
from layouts.setup.follow_up import TIME_SOURCES

_GUESSED = ("treatment", "outcome", "id_column")
TIME_AND_WEIGHT = (*TIME_SOURCES["duration"], *TIME_SOURCES["dates"], "sample_weight")
COLUMN_ROLES = (*_GUESSED, *TIME_AND_WEIGHT)
_SUGGESTED_FROM = (*COLUMN_ROLES, "treated", "control", "against_rest", "event", "horizon")
_WORDS = ("labels", "outcome_unit")  # they change no suggestion and no check


class Question(NamedTuple):
    roles: dict[str, Any]  # without `_WORDS`; a chosen column may be one that the table lacks
    suggestion: Suggestion
    arms: LevelChoice | None
    events: LevelChoice | None  # of an outcome with two values
    named_levels: list[NamedLevel]
    found_cluster: str | None  # looked for unless the user chose one

    def as_roles(self, chosen: dict[str, Any], table: pd.DataFrame) -> Roles:
        """The labels of other columns and levels stay in the draft, for when those come back."""
        keys = {*table.columns, *(each.key for each in self.named_levels)}
        keys |= {
            key_of_level(e.column, part) for e in self.named_levels for part in members(e.level)
        }
        labels = {key: text for key, text in (chosen.get("labels") or {}).items() if key in keys}
        unit = None if self.events else chosen.get("outcome_unit")
        return Roles(**self.roles, labels=labels, outcome_unit=unit)


def roles_so_far(roles: dict[str, Any]) -> Roles:
    unchosen: dict[str, Any] = {
        role: UNCHOSEN for role in ("treatment", "outcome") if not roles[role]
    }
    return Roles(**roles | unchosen)


def time_roles(choices: Choices) -> tuple[str, ...]:
    """The columns that the chosen source of time asks for."""
    return TIME_SOURCES.get(choices["roles"].get("time_source", "none"), ())


def question_of(source: Source, choices: Choices) -> Question:
    roles = choices["roles"]
    chosen = {name: roles[name] for name in ROLE_SPECS if name in roles and name not in _WORDS}
    chosen |= _follow_up(choices) | {"against_rest": roles.get("against_rest")}
    suggestion = _suggestion(source, {name: chosen.get(name) for name in _SUGGESTED_FROM})
    chosen["covariates"] = _covariates(choices, chosen, suggestion)
    return _question(source, chosen)


def _follow_up(choices: Choices) -> dict[str, Any]:
    """The fields on show. A horizon that is no number counts as none, and the review refuses it."""
    roles, chosen = choices["roles"], dict.fromkeys(FOLLOW_UP_ROLES)
    if asked := time_roles(choices):
        chosen |= {name: roles.get(name) for name in (*asked, "time_unit")}
        with suppress(InputError):
            chosen["horizon"] = to_horizon(roles.get("horizon"))
    return chosen


def _covariates(choices: Choices, chosen: dict[str, Any], suggestion: Suggestion) -> list[str]:
    """As `shownRoles` in assets/setup/fields.js. So a column that a role frees comes back."""
    roles, answers = choices["roles"], choices["answers"]
    listed = list(roles.get("covariates", suggestion.covariates))
    if "removed" in answers:
        suggested = suggestion.covariates + suggestion.withheld * bool(answers.get("took_all"))
        known = {*listed, *answers["removed"]}
        listed += [name for name in suggested if name not in known]
    treatment = roles.get("treatment") or suggestion.treatment
    after = timing(choices, treatment, "after")
    for other in answers.get("timing", ()):
        after |= timing(choices, other, "after") & {treatment}
    known_before = {chosen["start_date"], chosen.get("sample_weight")}
    taken = {chosen.get(role) for role in TIME_AND_WEIGHT}
    taken -= known_before.intersection(answers.get("also_covariates", ()))
    return [name for name in listed if name not in after and name not in taken]


@per_source
def _suggestion(source: Source, chosen: dict[str, Any]) -> Suggestion:
    table = source.table
    given = {role: chosen[role] for role in COLUMN_ROLES if chosen[role] in table}
    # A choice of levels fixes the treatment, so these are never those of a guessed one.
    treated, control = _levels(table, chosen["treatment"], chosen)
    given |= {"treated": treated, "control": control, "horizon": chosen["horizon"]}
    return suggest_roles(table, event=chosen["event"], **given)


@per_source
def _question(source: Source, chosen: dict[str, Any]) -> Question:
    table = source.table
    suggestion = _suggestion(source, {name: chosen.get(name) for name in _SUGGESTED_FROM})
    treatment = chosen.get("treatment") or suggestion.treatment
    outcome = chosen.get("outcome") or suggestion.outcome
    arms = levels_of(table, str(treatment)) if treatment in table else None
    events = _two_values(table, str(outcome)) if outcome in table else None
    treated, control = _levels(table, treatment, chosen)
    roles: dict[str, Any] = {
        "treatment": treatment,
        "outcome": outcome,
        "id_column": chosen.get("id_column", suggestion.id_column),
        "covariates": chosen["covariates"],
        "treated": treated or _yes(arms),
        "control": control if arms and arms.distinct > 2 else None,
        "event": (chosen.get("event") or _yes(events)) if events else None,
        **{name: chosen.get(name) for name in ("sample_weight", *FOLLOW_UP_ROLES)},
    }
    so_far, found = roles_so_far(roles), None
    if arms and outcome in table and chosen.get("cluster") is None:
        with suppress(InputError):
            found = suggest_cluster(table, so_far)
    roles["cluster"] = chosen.get("cluster", found if found in table else AUTO)
    return Question(roles, suggestion, arms, events, named_levels(table, so_far), found)


def _levels(table: pd.DataFrame, treatment: str | None, chosen: dict[str, Any]) -> tuple[Any, Any]:
    """The treated and the control level, or lists of them, with "all the rest" spelled out."""
    treated, control = (chosen.get(arm) or None for arm in ("treated", "control"))
    if not chosen["against_rest"]:
        return treated, control
    if treated is None or treatment not in table:
        return treated, None
    rest = other_levels(Column(table[treatment]), treated)
    return treated, list(map(str, rest)) if 0 < len(rest) <= MAX_LEVELS else None


def _yes(choice: LevelChoice | None) -> str | None:
    return None if choice is None or choice.needs_question else str(choice.treated)


def _two_values(table: pd.DataFrame, name: str) -> LevelChoice | None:
    # A quick look first, since listing the levels of a million distinct numbers is slow.
    if table[name].dtype.kind in "iuf" and table[name].head(1_000).nunique() > 2:
        return None
    choice = levels_of(table, name)
    return choice if choice.distinct == 2 else None
