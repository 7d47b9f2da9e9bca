"""The treatment as two arms, and the outcome as numbers. No level is guessed from its order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.tables.columns import Column
from ahb.tables.levels import Levels, find_levels
from ahb.tables.study import Level


@dataclass(frozen=True)
class Arms:
    treated_level: Level
    control_level: Level
    treated: np.ndarray  # masks over the table's rows
    control: np.ndarray
    missing: np.ndarray


@dataclass(frozen=True)
class Outcome:
    y: np.ndarray  # NaN where missing
    event: Level | None = None  # set when the outcome is binary


def role_levels(column: Column) -> Levels:
    """The levels of a treatment or an outcome, in which "1" and "1.0" are one."""
    if column.cells.dtype.kind not in "iuf" and column.kind() == "number":
        try:
            return find_levels(pd.Series(column.numbers()))
        except InputError:
            pass  # a word among the numbers is listed as a level of its own
    return find_levels(column.cells)


def split_arms(column: Column, treated: Level | None, control: Level | None) -> Arms:
    levels = role_levels(column)
    subject = f'Treatment column "{column.name}"'
    if len(levels) < 2:
        found = f"only one value: {levels.listing()}" if len(levels) else "no values"
        raise InputError(f"{subject} has {found}. Matching needs both treated and control rows.")
    one = None if treated is None else _position(levels, treated, subject)
    zero = None if control is None else _position(levels, control, subject)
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


def encode_outcome(column: Column, event: Level | None) -> Outcome:
    subject = f'Outcome column "{column.name}"'
    kind = column.kind()
    if kind == "date":
        raise InputError(f"{subject} holds dates. Convert it to numbers, such as a count of days.")
    if kind == "number" and event is None:
        y = column.numbers()
        return Outcome(y, 1 if np.isin(y[~np.isnan(y)], (0, 1)).all() else None)
    levels = role_levels(column)
    has = f"{subject} has {len(levels):,} value{'s' * (len(levels) != 1)}: {levels.listing()}."
    if len(levels) > 2:
        if event is not None:
            raise InputError(f"{has} An event level needs exactly two. Leave it out, or recode.")
        raise InputError(
            f"{has} An outcome must be numbers, or have two values. Recode it, declare a missing "
            "code, or set its type to number if these are the labels of numbers."
        )
    if len(levels) < 2:
        raise InputError(f"{has} An outcome that never varies shows no effect. Choose another.")
    if event is None:
        _, one = levels.no_and_yes() or (None, None)
    else:
        one = _position(levels, event, subject)
    if one is None:
        raise InputError(f"{has} Say which of them is the event, which counts as 1.")
    return Outcome(np.where(levels.codes < 0, np.nan, levels.codes == one), levels.values[one])


def _position(levels: Levels, wanted: Level, subject: str) -> int:
    position = levels.find(wanted)
    if position is None:
        raise InputError(f'{subject} has no value "{wanted}". Choose from {levels.listing()}.')
    return position
