"""One column of a table as numbers, dates or categories, or a refusal that names the cell."""

from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from ahb.errors import CellError, InputError
from ahb.tables.levels import Levels, find_levels
from ahb.tables.limits import MAX_LEVELS
from ahb.tables.names import row_name
from ahb.tables.notation import ISO_DATE, PLAIN_NUMBER, Kind
from ahb.tables.text import TextColumn

_LARGEST = 1e150  # its square is still a float64
_COMPACT_DATES = 1800_01_01, 2200_12_31
CHOOSE_ANOTHER = "choose another column"


class Column:
    """The chosen rows of a named column. Refusals give a row's place in the whole table."""

    def __init__(self, whole: pd.Series, positions: np.ndarray | None = None) -> None:
        self.name = str(whole.name)
        self._index = whole.index
        self._positions = np.arange(len(whole)) if positions is None else positions
        cells = whole.reset_index(drop=True)
        self.cells = typed(cells if positions is None else cells.take(positions))

    @cached_property
    def kind(self) -> Kind:
        dtype = self.cells.dtype
        if isinstance(dtype, pd.CategoricalDtype) or types.is_bool_dtype(dtype):
            return "category"
        if dtype.kind == "M":
            return "date"
        if dtype.kind in "iufcm":
            return "number"
        text = TextColumn.of(self.name, pa.chunked_array(pa.array(self.cells.astype("str"))))
        return text.respelled(pc.utf8_trim_whitespace(text.text)).kind

    def numbers(self, otherwise: str = "make the column a category") -> np.ndarray:
        """float64, with NaN where missing. `otherwise` is the last way out if a cell is text."""
        if self.cells.dtype.kind in "cmM":
            raise InputError(
                f'Column "{self.name}" holds {self.cells.dtype} values where numbers are needed. '
                "Convert it to plain numbers, such as a count of days."
            )
        if self.cells.dtype.kind in "iufb":
            values = self.cells.to_numpy(dtype=np.float64, na_value=np.nan)
        else:
            text = self.text()
            self.refuse_any(
                (text.notna() & ~text.str.fullmatch(PLAIN_NUMBER)).to_numpy(),
                "a plain number",
                f"Correct it, declare it a missing code, or {otherwise}.",
            )
            values = text.astype("float64[pyarrow]").to_numpy(dtype=np.float64, na_value=np.nan)
        way_out = "Correct it, or declare it a missing code."
        self.refuse_any(np.isinf(values), "a finite number", way_out)
        self.refuse_any(np.abs(values) > _LARGEST, "small enough to compute with", way_out)
        return values + 0.0  # a new array, in which -0.0 is 0.0

    def dates(self) -> np.ndarray:
        """Microseconds since 1970 on the column's own clock, with NaN where missing."""
        stamps = self.cells
        if stamps.dtype.kind != "M":
            text = self.text()
            stamps = pd.to_datetime(
                text.where(text.str.fullmatch(ISO_DATE)), format="ISO8601", errors="coerce"
            )
            self.refuse_any(
                (text.notna() & stamps.isna()).to_numpy(),
                "a date written year-month-day",
                "Correct it, declare it a missing code, or set the date order when reading the "
                "file (pandas.to_datetime converts a DataFrame's column).",
            )
        moments = pd.DatetimeIndex(stamps).tz_localize(None).as_unit("us")
        return np.where(moments.isna(), np.nan, moments.to_numpy().view(np.int64))

    def role_levels(self) -> Levels:
        """The levels of a treatment or an outcome, in which "1" and "1.0" are one."""
        if self.cells.dtype.kind not in "iuf" and self.kind == "number":
            with suppress(InputError):  # a word among the numbers is a level of its own
                return find_levels(pd.Series(self.numbers()))
        return find_levels(self.cells)

    def check_level_count(self, count: int) -> None:
        if count > MAX_LEVELS:
            raise InputError(
                f'Column "{self.name}" has {count:,} different values, and a category may have '
                f"{MAX_LEVELS}. It looks like an ID or free text. Leave it out, or group them."
            )

    def text(self) -> pd.Series:
        """Trimmed, and missing where blank."""
        text = self.cells.astype("str").str.strip()
        return text.mask(text == "")

    def row_name(self, place: int) -> str:
        return row_name(self._index, int(self._positions[place]))

    def refuse_any(self, wrong: np.ndarray, expected: str, way_out: str) -> None:
        """Name the first cell of a mask, and say what it should have been."""
        if not wrong.any():
            return
        first, count = int(wrong.argmax()), int(wrong.sum())
        cell = self.cells.iloc[first]
        found = "nothing" if pd.isna(cell) is True else f'"{str(cell)[:60]}"'
        in_all = f" ({count:,} such cells in all)" if count > 1 else ""
        raise CellError(
            f'Column "{self.name}" has {found} in {self.row_name(first)}, '
            f"which is not {expected}{in_all}. {way_out}",
            self.name,
        )


def with_compact_dates(whole: pd.Series) -> pd.Series:
    """For a column that is meant to hold dates: 20240131 is one, and no count of days."""
    column = Column(whole)
    if column.kind != "number" or column.cells.dtype.kind in "cm":
        return whole
    numbers = pd.Series(column.numbers(CHOOSE_ANOTHER))
    in_range = numbers.between(*_COMPACT_DATES) & (numbers % 1 == 0)
    if 2 * in_range.sum() <= numbers.count():
        return whole
    text = numbers.where(in_range).astype("Int64").astype("str")
    dates = pd.to_datetime(text, format="%Y%m%d", errors="coerce")
    column.refuse_any(
        (numbers.notna() & dates.isna()).to_numpy(),
        "a date like the others, such as 20240131",
        "Correct it, or declare it a missing code.",
    )
    return dates.set_axis(whole.index).rename(whole.name)


def typed(cells: pd.Series) -> pd.Series:
    """The cells under the dtype that their values call for."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.sparse.to_dense()
    if isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.to_timestamp()
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind not in "iufb":
        is_coded = str(cells.dtype).startswith("dictionary")
        cells = cells.astype(object).astype("category" if is_coded else object)
    if cells.dtype != object:
        return cells
    found = types.infer_dtype(cells.dropna())
    if found in ("date", "datetime", "datetime64"):
        zones = {getattr(cell, "tzinfo", None) for cell in cells.dropna()}
        return pd.to_datetime(cells, utc=len(zones) > 1)
    if found == "boolean":
        return cells.astype("boolean")
    return cells.infer_objects()
