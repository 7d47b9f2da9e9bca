"""`--labels COLUMN=LABEL`. Names, levels and labels may all hold "=", so the table decides."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ahb.errors import InputError
from ahb.roles import Roles, key_of_level
from ahb.study.labels import find_level, find_pool, named_levels
from ahb.tables.columns import Column
from ahb.tables.names import column_named


def with_flag_labels(roles: Roles, flags: Iterable[str], table: pd.DataFrame) -> Roles:
    return replace(roles, labels=dict(_key_and_label(flag, roles, table) for flag in flags))


def _key_and_label(flag: str, roles: Roles, table: pd.DataFrame) -> tuple[str, str]:
    if "=" not in flag:
        raise InputError(f'--labels "{flag}" is not of the form COLUMN=LABEL.')
    splits = [(flag[:at].strip(), flag[at + 1 :]) for at, sign in enumerate(flag) if sign == "="]
    known = [split for split in splits if split[0] in table]
    column, rest = known[-1] if known else splits[0]
    if not known or "=" not in rest:
        return column, rest
    levels = Column(column_named(table, column)).role_levels()
    named = [each for each in named_levels(table, roles) if each.column == column]
    pieces = rest.split("=")
    for cut in range(1, len(pieces)):
        level, label = "=".join(pieces[:cut]).strip(), "=".join(pieces[cut:])
        # "sex=1=male, 2=female" is the label of a column.
        is_level = find_level(levels, level) is not None or find_pool(named, levels, level)
        if is_level and (named or "=" not in label):
            return key_of_level(column, level), label
    if named and len(pieces[0].split()) == 1:  # a mistyped level, to be refused as one
        return key_of_level(column, pieces[0].strip()), "=".join(pieces[1:])
    return column, rest
