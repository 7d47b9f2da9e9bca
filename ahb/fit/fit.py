"""The outcome of a match, as plain data."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ahb.boxes.grid import Grid
from ahb.boxes.problem import Problem
from ahb.effects.average import Averages, Effect
from ahb.errors import InputError
from ahb.fit.distance import Scale, study_grid, study_problem
from ahb.models.predict import Predictions
from ahb.settings import Settings
from ahb.tables.study import RowCount, Study


@dataclass(frozen=True)
class Provenance:
    outcome_model: str  # "stack", "bart", "supplied", or the class name of a user's regressor
    training: str  # "cross-fitted", "holdout" or "separate table"
    created: str  # ISO 8601, UTC
    seconds: float
    versions: dict[str, str]


@dataclass(frozen=True, eq=False)
class Fit:
    """A *row* is a position in `study`. A *label* is the user's name for it: `table`'s index."""

    table: pd.DataFrame  # the user's whole table
    study: Study
    settings: Settings
    predictions: Predictions
    scale: Scale
    units: pd.DataFrame  # one line per focal unit that has a box, indexed by row, ascending
    boxes: np.ndarray  # in the order of `units`; see ahb.boxes.grid
    averages: Averages
    trimmed: np.ndarray  # rows of the focal arm that were left out for want of overlap
    unmatched: np.ndarray  # those for which no box meets the limits
    warnings: tuple[str, ...]
    provenance: Provenance
    attachments: dict[str, Any] = field(default_factory=dict)  # see ahb.fit.attachments

    @property
    def focal(self) -> np.ndarray:
        return self.units.index.to_numpy()

    @property
    def effect(self) -> Effect:
        """The headline."""
        return self.averages.steps["balanced" if self.settings.adjust else "boxes"]

    @property
    def weights(self) -> np.ndarray:
        """The headline's weights."""
        return self.averages.balanced_weights if self.settings.adjust else self.averages.box_weights

    @cached_property
    def grid(self) -> Grid:
        return study_grid(self.study)

    @cached_property
    def problem(self) -> Problem:
        return study_problem(self.study, self.grid, self.predictions, self.scale, self.settings)

    @cached_property
    def labels(self) -> pd.Index:
        """Each row's label."""
        return self.table.index[self.study.positions]

    @cached_property
    def flow(self) -> tuple[RowCount, ...]:
        """From the rows "read", through each reason to leave some out, to those "analysed"."""
        study, rows = self.study, np.arange(len(self.study))
        trimmed, unmatched = np.isin(rows, self.trimmed), np.isin(rows, self.unmatched)
        dropped = [("trimmed", trimmed), ("unmatched", unmatched)]
        stages = [
            *study.left_out,
            *(study.count(stage, mask) for stage, mask in dropped if mask.any()),
            study.count("analysed", ~trimmed & ~unmatched),
        ]
        totals = np.sum([[s.treated, s.control, s.neither] for s in stages], axis=0)
        return (RowCount("read", *totals.tolist()), *stages)

    def row_of(self, label: Hashable) -> int:
        try:
            row = self.labels.get_loc(label)
        except (KeyError, TypeError, pd.errors.InvalidIndexError):
            row = None
        if isinstance(row, int | np.integer):
            return int(row)
        if isinstance(label, Hashable) and label in self.table.index:
            reasons = ", ".join(count.stage for count in self.study.left_out)
            raise InputError(f"Unit {label!r} was left out of the analysis ({reasons}).")
        example = self.labels[:1].tolist()[0]
        raise InputError(f"There is no unit {label!r}. Units have labels such as {example!r}.")
