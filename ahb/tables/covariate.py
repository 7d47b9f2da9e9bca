"""A column as numbers, and how to read them back."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ahb.amounts import Amounts, number_text
from ahb.edges import date_edge, number_edge
from ahb.roles import Level
from ahb.tables.columns import Column
from ahb.tables.levels import factorize, find_levels, level_key
from ahb.tables.limits import MAX_LEVELS
from ahb.tables.notation import Kind

MICROSECONDS_PER_DAY = 86_400e6
_SMALLEST_WRITTEN_OUT = 1e-8
_MOST_SPELLINGS = 20 * MAX_LEVELS  # more are refused without the slow work of merging them


@dataclass(frozen=True)
class Covariate:
    """How to read one column of `Study.x`.

    A date is microseconds since 1970, and a category is a position in `levels`.
    """

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()
    # How it is written. These follow from the labels and the values, and are not stored.
    label: str = field(default="", compare=False)
    amounts: Amounts | None = field(default=None, compare=False)
    level_labels: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name)

    @property
    def stored(self) -> dict[str, object]:
        return {"name": self.name, "kind": self.kind, "levels": self.levels}

    def described(self, label: str, values: np.ndarray) -> Self:
        """With its label, and one format for all of its numbers."""
        amounts = Amounts.for_column(values) if self.kind == "number" else None
        return replace(self, label=label, amounts=amounts)

    def decoded(self, value: float) -> float | pd.Timestamp | Level | None:
        """A cell as the user knows it; None where it is missing."""
        if np.isnan(value):
            return None
        if self.kind == "category":
            return self.levels[int(value)]
        return pd.Timestamp(int(value), unit="us") if self.kind == "date" else float(value)

    def text(self, value: float) -> str:
        """A cell as text."""
        if np.isnan(value):
            return "(missing)"
        if self.kind == "number":
            show = self.amounts
            if show and 0 < abs(value) <= 0.5 * 10.0**-show.decimals:  # or it would read as zero
                show = show.for_step(abs(value)) if abs(value) > _SMALLEST_WRITTEN_OUT else None
            return (show or number_text)(value)
        if self.level_labels:
            return self.level_labels[int(value)]
        text = str(self.decoded(value))
        return text.removesuffix(" 00:00:00") if self.kind == "date" else text

    def edge_text(self, bound: float, outside: float) -> str:
        """A closed end of a range, written so that the next value beyond it stays outside."""
        if self.kind == "date":
            return date_edge(bound, outside)
        return number_edge(bound, outside, self.amounts)


def encode_covariate(column: Column, like: Covariate | None = None) -> tuple[Covariate, np.ndarray]:
    kind = like.kind if like else column.kind
    if kind != "category":
        return Covariate(column.name, kind), column.dates() if kind == "date" else column.numbers()
    spellings = len(factorize(column.cells)[1])
    if like is None and spellings > _MOST_SPELLINGS:
        column.check_level_count(spellings)
    levels = find_levels(column.cells)
    if like is None:
        column.check_level_count(len(levels))
        like = Covariate(column.name, kind, levels.values)
    known = {level_key(level): code for code, level in enumerate(like.levels)}
    if all(isinstance(level, bool) for level in like.levels):
        known |= {str(int(level)): code for code, level in enumerate(like.levels)}
    codes = [known.get(level_key(level), np.nan) for level in levels.values]
    return like, np.array([*codes, np.nan])[levels.codes]
