"""A study's labels: the user's, checked and laid over those that the table came with."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from ahb.errors import InputError, require_name
from ahb.pool import OR, Arm, Pool, members
from ahb.roles import LONGEST_LABEL, Roles, key_of_level, one_line
from ahb.study.arms import split_arms
from ahb.study.estimand import ARM_NAMES
from ahb.study.outcome import encode_outcome
from ahb.tables.columns import Column
from ahb.tables.labels import column_labels, column_of, told_apart
from ahb.tables.levels import NO_AND_YES, Levels, level_key
from ahb.tables.names import column_named, index_levels


class NamedLevel(NamedTuple):
    """A level that can have a label: an arm, or a value of a two-valued outcome."""

    column: str
    level: Arm
    part: str  # "Treated", "Control", "Event" or "No event"

    @property
    def key(self) -> str:
        return key_of_level(self.column, self.level)

    @property
    def unlabelled(self) -> str:
        return self.part if self.part in ARM_NAMES.values() else str(self.level)


def named_levels(table: pd.DataFrame, roles: Roles) -> list[NamedLevel]:
    """As far as the roles settle them, so that a form can ask before it is complete."""
    found, rows = [], None
    with suppress(InputError):
        treatment = Column(column_named(table, roles.treatment))
        arms = split_arms(treatment, roles.treated, roles.control)
        rows = np.flatnonzero(arms.treated | arms.control)
        found.append(NamedLevel(roles.treatment, arms.treated_level, ARM_NAMES[True]))
        found.append(NamedLevel(roles.treatment, arms.control_level, ARM_NAMES[False]))
    with suppress(InputError):
        outcome = Column(column_named(table, roles.outcome), rows)
        if (event := encode_outcome(outcome, roles.event).event) is not None:
            others = (level for level in outcome.role_levels().values if level != event)
            found.append(NamedLevel(roles.outcome, event, "Event"))
            found += [NamedLevel(roles.outcome, level, "No event") for level in others]
    return found


def study_labels(table: pd.DataFrame, roles: Roles) -> dict[str, str]:
    """`roles.labels` over the table's own, with each level spelled as the study spells it.

    An empty text stays only where it hides one of the table's, so a rerun hides that too.
    """
    own = column_labels(table)
    if not own and not roles.labels:
        return {}
    names = {name: name for name in map(str, (*table.columns, *index_levels(table)))}
    given = {key: text for key, text in roles.labels.items() if own.get(key) != text}
    for key, text in given.items():
        _check(key, text, names)
    labels = told_apart({key: text for key, text in (own | given).items() if key in names}, names)
    of_levels = [key for key in own | given if key not in names]
    levels = named_levels(table, roles) if of_levels else []
    hidden = set(own)
    for column in dict.fromkeys(str(column_of(key, names)) for key in of_levels):
        named = [each for each in levels if each.column == column]
        own_here, given_here = (_of_column(column, each, names) for each in (own, given))
        if given_here and not named:
            raise InputError(
                f'There can be no label for "{key_of_level(column, next(iter(given_here)))}": of '
                "levels, only the arms and those of a two-valued outcome take one. To name the "
                f'values of "{column}", recode it as text.'
            )
        if named:
            found = _level_labels(table, named, own_here, given_here)
            labels |= found
            hidden.update(found if own_here else ())
    return {key: text for key, text in labels.items() if text or key in hidden}


def find_level(levels: Levels, spelling: str) -> int | None:
    """As `Levels.find`, and any word for yes finds the level of a 0/1 column that means yes."""
    if (position := levels.find(spelling)) is not None:
        return position
    word = level_key(spelling).removesuffix(".0")
    for words in NO_AND_YES:
        if word in words and (positions := levels.no_and_yes()):
            return positions[words.index(word)]
    return None


def find_pool(named: list[NamedLevel], levels: Levels, spelling: str) -> NamedLevel | None:
    """A pooled arm goes by its part, such as "treated", or by its levels in any order: "b or a"."""
    spelled = {*map(levels.find, spelling.split(OR))}
    for each in named:
        if isinstance(each.level, Pool) and (
            level_key(spelling) in (level_key(each.part), level_key(each.level.key))
            or spelled == {*map(levels.find, each.level)}
        ):
            return each
    return None


def _check(key: str, text: str, names: Mapping[str, str]) -> None:
    if column_of(key, names) is None:
        try:
            require_name(key.rpartition("=")[0] or key, names)
        except InputError as refusal:
            raise InputError(f'The label for "{key}" cannot be used. {refusal}') from None
    if len(text) > LONGEST_LABEL:
        raise InputError(
            f'The label for "{key}" has {len(text):,} characters, and a label may have '
            f"{LONGEST_LABEL}. Shorten it."
        )


def _of_column(column: str, labels: Mapping[str, str], names: Mapping[str, str]) -> dict[str, str]:
    """The labels of the column's levels, by the level as it was typed."""
    keys = (key for key in labels if key not in names and column_of(key, names) == column)
    return {key.removeprefix(f"{column}="): labels[key] for key in keys}


def _level_labels(
    table: pd.DataFrame, named: list[NamedLevel], own: dict[str, str], given: dict[str, str]
) -> dict[str, str]:
    """Of one column. A label for a level that is in neither arm is passed over."""
    column = named[0].column
    levels = Column(column_named(table, column)).role_levels()
    pools = [each for each in named if isinstance(each.level, Pool)]
    texts = {find_level(levels, spelling): text for spelling, text in own.items()}
    of_pools = {}
    for spelling, text in given.items():
        if (position := find_level(levels, spelling)) is not None:
            texts[position] = text
        elif pool := find_pool(named, levels, spelling):
            of_pools[pool.key] = text
        else:
            raise InputError(
                f'The label for "{key_of_level(column, spelling)}" names no level. "{column}" has '
                f'{levels.listing()}: write a key such as "{named[0].key}".'
            )
    parts = [NamedLevel(column, level, "") for each in pools for level in members(each.level)]
    named = [*named, *parts]
    labels = {
        one_line(each.key.removeprefix(f"{column}=")): (
            of_pools.get(each.key, "") if each in pools else texts.get(levels.find(each.level), "")
        )
        for each in named
    }
    apart = told_apart(labels, {name: e.unlabelled for name, e in zip(labels, named, strict=True)})
    return {each.key: text for each, text in zip(named, apart.values(), strict=True)}
