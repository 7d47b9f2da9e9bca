"""A checked study: the rows that can be analysed, as arrays in an order fixed by their content."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Level = str | int | float | bool
Kind = Literal["number", "date", "category"]
MICROSECONDS_PER_DAY = 86_400e6


@dataclass(frozen=True)
class Roles:
    """Which column plays which part, as the user chose. Names are the columns' `str`."""

    treatment: str
    outcome: str
    covariates: tuple[str, ...]
    treated: Level | None = None
    control: Level | None = None
    event: Level | None = None  # the level of a two-valued outcome that counts as 1
    id_column: str | None = None
    outcome_unit: str | None = None  # such as "$" or "kg"; only for display


@dataclass(frozen=True)
class Covariate:
    """How to read one column of `Study.x`.

    A date is microseconds since 1970, and a category is a position in `levels`.
    """

    name: str
    kind: Kind
    levels: tuple[Level, ...] = ()


@dataclass(frozen=True)
class RowCount:
    """Rows at one stage of the flow, by arm. `neither` have no treatment, or a third level."""

    stage: str
    treated: int
    control: int
    neither: int = 0


@dataclass(frozen=True)
class Study:
    """Covariates are sorted by name, and rows by covariates, then arm, then outcome.

    So nothing computed from a study depends on the order of the table's rows or columns.
    """

    roles: Roles  # with `treated`, `control` and, for a binary outcome, `event` filled in
    covariates: tuple[Covariate, ...]
    x: np.ndarray  # float64, rows by covariates; NaN where missing
    t: np.ndarray  # bool
    y: np.ndarray  # float64
    binary: bool  # the outcome is 0 or 1
    positions: np.ndarray  # each row's position in the user's table
    left_out: tuple[RowCount, ...] = ()  # the table's other rows, by reason

    def __len__(self) -> int:
        return len(self.t)

    @property
    def names(self) -> list[str]:
        return [covariate.name for covariate in self.covariates]

    def covariate(self, name: str) -> Covariate:
        return self.covariates[self.names.index(name)]

    def values(self, name: str) -> np.ndarray:
        return self.x[:, self.names.index(name)]

    def count(self, stage: str, rows: np.ndarray) -> RowCount:
        """Count the rows of a mask by arm."""
        return RowCount(stage, int((rows & self.t).sum()), int((rows & ~self.t).sum()))

    def without(self, rows: np.ndarray, reason: str) -> "Study":
        """The study less the rows of a mask, which are counted under `reason`."""
        if not rows.any():
            return self
        keep = ~rows
        return replace(
            self,
            x=self.x[keep],
            t=self.t[keep],
            y=self.y[keep],
            positions=self.positions[keep],
            left_out=(*self.left_out, self.count(reason, rows)),
        )
