"""The treatment as two arms, each of one level or several. No level is guessed from its order."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ahb.errors import InputError, quoted
from ahb.pool import Arm, as_arm, members
from ahb.roles import Level, Roles, key_of_level
from ahb.tables.columns import Column
from ahb.tables.levels import Levels
from ahb.tables.names import column_named


@dataclass(frozen=True)
class Arms:
    treated_level: Arm  # as the table spells it; a pool is in the levels' order
    control_level: Arm
    treated: np.ndarray  # masks over the table's rows
    control: np.ndarray
    missing: np.ndarray


def split_arms(column: Column, treated: Arm | None, control: Arm | None) -> Arms:
    levels = column.role_levels()
    subject = f'Treatment column "{column.name}"'
    if len(levels) < 2:
        found = f"only one value: {levels.listing()}" if len(levels) else "no values"
        raise InputError(f"{subject} has {found}. Matching needs both treated and control rows.")
    ones = _positions(levels, treated, subject, "treated")
    zeros = _positions(levels, control, subject, "control")
    if both := [levels.values[code] for code in ones if code in zeros]:
        raise InputError(
            f"{quoted(both, most=4)} cannot be in both the treated and the control arm. Take "
            f"{'it' if len(both) == 1 else 'them'} out of `control` or `treated`. The levels are "
            f"{levels.listing()}."
        )
    rest = sorted(set(range(len(levels))).difference(ones, zeros))
    if len(levels) == 2 and (ones or zeros):
        ones, zeros = ones or rest, zeros or rest
    elif len(levels) == 2 and (no_and_yes := levels.no_and_yes()):
        zeros, ones = ([code] for code in no_and_yes if code is not None)
    if not ones or not zeros:
        has = f"{subject} has {len(levels):,} values: {levels.listing()}."
        raise InputError(f"{has} {_way_out(bool(ones), bool(zeros), levels, rest)}")
    one, zero = (as_arm("arm", [levels.values[code] for code in arm]) for arm in (ones, zeros))
    codes = levels.codes
    return Arms(one, zero, np.isin(codes, ones), np.isin(codes, zeros), codes < 0)


def other_levels(column: Column, arm: Arm) -> list[Level]:
    levels = column.role_levels()
    taken = {levels.find(level) for level in members(as_arm("arm", arm))}
    return [level for code, level in enumerate(levels.values) if code not in taken]


def with_levels_in(table: pd.DataFrame, roles: Roles) -> Roles:
    """For part of a study's rows, or a training table, which may lack some of a pool's levels."""
    if not roles.pools_levels:
        return roles
    levels = Column(column_named(table, roles.treatment)).role_levels()
    treated, control = (
        tuple(level for level in members(arm) if levels.find(level) is not None) or arm
        for arm in (roles.treated, roles.control)
    )
    of_levels = key_of_level(roles.treatment, "")
    labels = {key: text for key, text in roles.labels.items() if not key.startswith(of_levels)}
    return replace(roles, treated=treated, control=control, labels=labels)


def level_position(levels: Levels, wanted: Level, subject: str, hint: str = "") -> int:
    position = levels.find(wanted)
    if position is None:
        raise InputError(
            f'{subject} has no value "{wanted}". Choose from {levels.listing()}.{hint}'
        )
    return position


def _positions(levels: Levels, arm: Arm | None, subject: str, name: str) -> list[int]:
    def position(level: Level) -> int:
        are_several = all(levels.find(part) is not None for part in str(level).split(","))
        hint = f" To pool levels, give each to `{name}` on its own." * are_several
        return level_position(levels, level, subject, hint)

    return sorted(set(map(position, members(arm))))


def _way_out(has_treated: bool, has_control: bool, levels: Levels, rest: list[int]) -> str:
    given, lacking = ("treated", "control") if has_treated else ("control", "treated")
    if not rest:
        return f"`{given}` takes them all, which leaves none for the {lacking} arm."
    if len(levels) == 2:
        return "Say which of them is the treated level."
    if not has_treated and not has_control:
        return "Matching needs two arms. Give `treated` and `control` a level or several each."
    others = quoted((levels.values[code] for code in rest), most=8)
    return (
        f"Matching needs two arms. Give `{lacking}` a level, or several to pool. To compare "
        f"against all the rest, give it {others}."
    )
