"""The treatment as two arms. No level is guessed from its order."""

from dataclasses import dataclass

import numpy as np

from ahb.errors import InputError
from ahb.roles import Level
from ahb.tables.columns import Column
from ahb.tables.levels import Levels


@dataclass(frozen=True)
class Arms:
    treated_level: Level
    control_level: Level
    treated: np.ndarray  # masks over the table's rows
    control: np.ndarray
    missing: np.ndarray


def split_arms(column: Column, treated: Level | None, control: Level | None) -> Arms:
    levels = column.role_levels()
    subject = f'Treatment column "{column.name}"'
    if len(levels) < 2:
        found = f"only one value: {levels.listing()}" if len(levels) else "no values"
        raise InputError(f"{subject} has {found}. Matching needs both treated and control rows.")
    one = None if treated is None else level_position(levels, treated, subject)
    zero = None if control is None else level_position(levels, control, subject)
    if len(levels) == 2:
        if one is None and zero is None:
            zero, one = levels.no_and_yes() or (None, None)
        elif one is None and zero is not None:
            one = 1 - zero
        elif zero is None and one is not None:
            zero = 1 - one
    if one is None or zero is None:
        way_out = (
            "Say which of them is the treated level."
            if len(levels) == 2
            else "Matching needs two. Choose the treated and the control level, or recode it."
        )
        raise InputError(f"{subject} has {len(levels):,} values: {levels.listing()}. {way_out}")
    if one == zero:
        raise InputError(
            f'"{levels.values[one]}" cannot be both the treated and the control level. '
            f"Choose two of {levels.listing()}."
        )
    codes = levels.codes
    return Arms(levels.values[one], levels.values[zero], codes == one, codes == zero, codes < 0)


def level_position(levels: Levels, wanted: Level, subject: str) -> int:
    position = levels.find(wanted)
    if position is None:
        raise InputError(f'{subject} has no value "{wanted}". Choose from {levels.listing()}.')
    return position
