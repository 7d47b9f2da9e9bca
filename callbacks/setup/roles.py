"""The roles as they stand: what the user chose, and a suggestion for each of the rest."""

from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from ahb.errors import InputError
from ahb.roles import AUTO, ROLE_SPECS, Roles
from ahb.study.labels import NamedLevel, named_levels
from ahb.study.suggest import Suggestion, suggest_cluster, suggest_roles
from ahb.tables.profile import LevelChoice, levels_of
from callbacks.setup.table import Source, per_source
from layouts.setup.choices import Choices, timing

COLUMN_ROLES = ("treatment", "outcome", "id_column")
_SUGGESTED_FROM = (*COLUMN_ROLES, "treated", "control")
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
        labels = {key: text for key, text in (chosen.get("labels") or {}).items() if key in keys}
        unit = None if self.events else chosen.get("outcome_unit")
        return Roles(**self.roles, labels=labels, outcome_unit=unit)


def question_of(source: Source, choices: Choices) -> Question:
    roles = choices["roles"]
    chosen = {name: roles[name] for name in ROLE_SPECS if name in roles and name not in _WORDS}
    suggestion = _suggestion(source, {name: chosen.get(name) for name in _SUGGESTED_FROM})
    chosen["covariates"] = _covariates(choices, suggestion)
    return _question(source, chosen)


def _covariates(choices: Choices, suggestion: Suggestion) -> list[str]:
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
    return [name for name in listed if name not in after]


@per_source
def _suggestion(source: Source, chosen: dict[str, Any]) -> Suggestion:
    present = {role: chosen[role] for role in COLUMN_ROLES if chosen[role] in source.table}
    return suggest_roles(
        source.table, treated=chosen["treated"], control=chosen["control"], **present
    )


@per_source
def _question(source: Source, chosen: dict[str, Any]) -> Question:
    table = source.table
    suggestion = _suggestion(source, {name: chosen.get(name) for name in _SUGGESTED_FROM})
    treatment = chosen.get("treatment") or suggestion.treatment
    outcome = chosen.get("outcome") or suggestion.outcome
    arms = levels_of(table, str(treatment)) if treatment in table else None
    events = _two_values(table, str(outcome)) if outcome in table else None
    roles: dict[str, Any] = {
        "treatment": treatment,
        "outcome": outcome,
        "id_column": chosen.get("id_column", suggestion.id_column),
        "covariates": chosen["covariates"],
        "treated": chosen.get("treated") or _yes(arms),
        "control": chosen.get("control") if arms and arms.distinct > 2 else None,
        "event": (chosen.get("event") or _yes(events)) if events else None,
    }
    unchosen: dict[str, Any] = {role: "" for role in ("treatment", "outcome") if not roles[role]}
    so_far = Roles(**roles | unchosen)
    found = None
    if arms and outcome in table and chosen.get("cluster") is None:
        with suppress(InputError):
            found = suggest_cluster(table, so_far)
    roles["cluster"] = chosen.get("cluster", found if found in table else AUTO)
    return Question(roles, suggestion, arms, events, named_levels(table, so_far), found)


def _yes(choice: LevelChoice | None) -> str | None:
    return None if choice is None or choice.needs_question else str(choice.treated)


def _two_values(table: pd.DataFrame, name: str) -> LevelChoice | None:
    # A quick look first, since listing the levels of a million distinct numbers is slow.
    if table[name].dtype.kind in "iuf" and table[name].head(1_000).nunique() > 2:
        return None
    choice = levels_of(table, name)
    return choice if choice.distinct == 2 else None
