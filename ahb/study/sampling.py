"""Sampling weights: how many people each row stands for."""

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.roles import Roles
from ahb.tables.columns import CHOOSE_ANOTHER, Column
from ahb.tables.names import column_named

ZERO_WEIGHT = "zero weight"
_WIDEST_RATIO = 1e12  # beyond it, the light rows vanish in the rounding of a sum


def read_weights(table: pd.DataFrame, roles: Roles, positions: np.ndarray) -> np.ndarray:
    """Of the rows at `positions`, as given. Some may be 0."""
    name = str(roles.sample_weight)
    if name in (roles.treatment, roles.outcome, *roles.time_columns):
        raise InputError(f'"{name}" has another role, so it cannot be the `sample_weight` too.')
    column = Column(column_named(table, name), positions)
    weights = column.numbers(CHOOSE_ANOTHER)
    way_out = "Correct it, or set it to 0 to leave the row out."
    column.refuse_any(~(weights >= 0), "a weight of 0 or more", way_out)
    if not weights.any():
        raise InputError(f'Every weight in "{name}" is 0. Choose another `sample_weight`.')
    light = (weights > 0) & (weights < weights.max() / _WIDEST_RATIO)
    column.refuse_any(light, f"comparable with the largest weight, {weights.max():.3g}", way_out)
    return weights
