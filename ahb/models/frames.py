"""Rows coded as `Study.x`, as tables under the user's own column names, in the user's order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ahb.models.features import Feature
from ahb.tables.covariate import MICROSECONDS_PER_DAY, Covariate

_Columns = list[tuple[str, Any]]


@dataclass(frozen=True)
class Frames:
    """Three forms of the covariates, from the user's own to one that any regressor takes."""

    covariates: tuple[Covariate, ...]  # those of `Study.x`
    dtypes: Mapping[str, Any]  # the table's, in the user's order
    features: Sequence[Feature]

    def as_given(self, x: np.ndarray) -> pd.DataFrame:
        """Levels, dates and missing values stay what they are."""
        return _frame([(c.name, self._decoded(c, x[:, k])) for k, c in self._in_order])

    def filled(self, x: np.ndarray) -> pd.DataFrame:
        """A date is days since 1970, and a missing number is the median beside an indicator."""
        columns: _Columns = [
            (c.name, self._decoded(c, x[:, k]) if c.kind == "category" else self._numbers(k, x))
            for k, c in self._in_order
        ]
        return _frame(columns + self._indicators(x))

    def numeric(self, x: np.ndarray) -> pd.DataFrame:
        """As `filled`, with a column of 0 and 1 for each level."""
        columns: _Columns = []
        for k, covariate in self._in_order:
            if covariate.kind != "category":
                columns.append((covariate.name, self._numbers(k, x)))
            columns += [
                (f"{covariate.name}_{covariate.levels[f.level]}", f.of(x).astype(float))
                for f in self.features
                if f.position == k and f.level is not None
            ]
        return _frame(columns + self._indicators(x))

    def with_gaps(self, row: np.ndarray) -> np.ndarray:
        """A row, and a copy that lacks every value that any row of the study lacks."""
        rows = np.array([row, row])
        rows[1, [f.position for f in self._gaps]] = np.nan
        return rows

    @property
    def passes_for_numbers(self) -> bool:
        """Whether a plain regressor would take `as_given` without complaint, and misread it."""
        codes = (
            len(c.levels) > 2 and pd.to_numeric(pd.Series(c.levels), errors="coerce").notna().all()
            for c in self.covariates
        )
        return any(codes) or any(c.kind == "date" for c in self.covariates)

    @property
    def _in_order(self) -> list[tuple[int, Covariate]]:
        by_name = {covariate.name: (k, covariate) for k, covariate in enumerate(self.covariates)}
        return [by_name[name] for name in self.dtypes]

    @property
    def _gaps(self) -> list[Feature]:
        return [f for f in self.features if f.level is None and f.median is None]

    def _indicators(self, x: np.ndarray) -> _Columns:
        return [(f"{f.covariate}_missing", f.of(x).astype(float)) for f in self._gaps]

    def _numbers(self, k: int, x: np.ndarray) -> np.ndarray:
        varying = (f.of(x) for f in self.features if f.position == k and f.median is not None)
        values = next(varying, np.zeros(len(x)))  # a constant has no feature
        # Beside microseconds, a least-squares fit would lose every other column to rounding.
        return values / MICROSECONDS_PER_DAY if self.covariates[k].kind == "date" else values

    def _decoded(self, covariate: Covariate, values: np.ndarray) -> Any:
        """In the table's dtype where that is possible, since a pipeline may pick columns by it."""
        dtype, missing = self.dtypes[covariate.name], np.isnan(values)
        if covariate.kind == "date":
            dates = np.nan_to_num(values).astype(np.int64).astype("M8[us]")
            return np.where(missing, np.datetime64("NaT", "us"), dates)
        if covariate.kind == "number":
            is_whole = dtype.kind in "iu" and (values == np.rint(values)).all()
            return values.astype(np.int64) if is_whole and np.abs(values).max() < 2**53 else values
        codes = np.where(missing, -1, values).astype(int)
        cells = pd.Series(np.array([*covariate.levels, np.nan], object)[codes], dtype=object)
        if isinstance(dtype, pd.CategoricalDtype):
            return pd.Categorical.from_codes(codes, pd.Index(covariate.levels))
        if isinstance(dtype, pd.StringDtype):
            return cells.astype("str")
        return cells if dtype == np.dtype(object) else cells.infer_objects()


def _frame(columns: _Columns) -> pd.DataFrame:
    """By position, so that an added column cannot replace one of the user's with its name."""
    frame = pd.DataFrame({place: values for place, (_, values) in enumerate(columns)})
    return frame.set_axis([name for name, _ in columns], axis=1)
